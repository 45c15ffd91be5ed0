import { mean } from '../base/moments.ts'
import { counted } from '../base/terminal/printable.ts'
import { notableChanges } from '../compare/changes.ts'
import { distancesAmong, THRESHOLDS } from '../compare/distance.ts'
import { measureCase } from '../compare/measured-case.ts'
import { ACCURACY, TEXT_MEASURES } from '../compare/measures.ts'
import { type Case, type Run, runOfText } from '../compare/run.ts'
import { embeddingsAvailable, type EmbedOptions } from '../text/embed.ts'
import { checkChoice, checkOption } from '../base/check-option.ts'
import type { DriftReport, PromptDrift, Sample } from './drift-report.ts'
import { type DriftCriteria, judgeTasks } from './judge-tasks.ts'
import { isPaired, type Pair, pairSamples } from './pair-samples.ts'
import { chooseJudge, type JudgeOptions } from './pairwise/choose-judge.ts'
import { judgeDrift } from './pairwise/judge-drift.ts'
import type { MeasuredPrompt } from './summarise-side.ts'

export interface DriftOptions extends JudgeOptions {
  /** Have the judge compare also the prompts that have a check. Default false. */
  judgeAll?: boolean
  /** Default `embedding` where Transformers.js is installed or `model` is given, and else `lexical`. */
  distance?: DriftReport['distance']
  /** The embedding model: a name, a folder or a function. Default `Xenova/all-MiniLM-L6-v2`. */
  model?: EmbedOptions['model']
  /** The distance at which a prompt is flagged. Default 0.08 for embeddings, 0.3 for lexical distance. */
  threshold?: number
  /** `threshold` decides by fixed thresholds alone. Default `permutation`. */
  rule?: DriftReport['rule']
  /** The chance of any false finding in the whole report. Default 0.05. */
  alpha?: number
  /** Seeds the permutations. Default 1. */
  seed?: number
  /** Called as each prompt has been measured, since embedding takes time. Default: none. */
  onProgress?: (done: number, total: number) => void
}

/** The options with their defaults, checked. */
export function criteriaOf(options: DriftOptions): DriftCriteria & Pick<DriftReport, 'distance'> {
  const { rule = 'permutation', alpha = 0.05, seed = 1 } = options
  const distance =
    options.distance ?? (options.model !== undefined || embeddingsAvailable() ? 'embedding' : 'lexical')
  checkChoice('distance', distance, Object.keys(THRESHOLDS))
  checkChoice('rule', rule, ['permutation', 'threshold'])
  const { threshold = THRESHOLDS[distance] } = options
  checkOption(
    'threshold',
    threshold,
    Number.isFinite(threshold) && threshold >= 0 && threshold <= 2,
    'a number from 0 to 2',
  )
  checkOption(
    'alpha',
    alpha,
    Number.isFinite(alpha) && alpha >= 0.001 && alpha <= 0.5,
    'a number from 0.001 to 0.5',
  )
  checkOption('seed', seed, Number.isInteger(seed), 'a whole number')
  return { distance, threshold, rule, alpha, seed }
}

// Nobody reads more of them, and finding the changes takes longer than measuring.
const MOST_EXPLAINED = 100

function caseOf({ prompt, before, after }: Pair): Case {
  const runsOf = (samples: Sample[]): Run[] =>
    samples.map(({ response, passed }) => runOfText(response, passed))
  return { question: prompt, before: runsOf(before), after: runsOf(after) }
}

function worstFirst(prompts: readonly MeasuredPrompt[]): PromptDrift[] {
  const answers = (samples: Sample[]): PromptDrift['before'] =>
    samples.map(({ response, passed }) => (typeof passed === 'boolean' ? { response, passed } : { response }))
  return prompts
    .map(({ pair, drift, sides }) => {
      const [before = 0, after = 0] = sides.get(ACCURACY)?.map(mean) ?? []
      return { pair, drift, harm: drift + Math.max(0, before - after) }
    })
    .sort((a, b) => b.harm - a.harm)
    .map(({ pair, drift }, rank) => ({
      ...pair,
      drift,
      before: answers(pair.before),
      after: answers(pair.after),
      ...(rank < MOST_EXPLAINED && { changes: notableChanges([caseOf(pair)]) }),
    }))
}

export async function measureDrift(
  before: readonly Sample[],
  after: readonly Sample[],
  options: DriftOptions = {},
): Promise<DriftReport> {
  const criteria = criteriaOf(options)
  const { distance, threshold, rule, alpha } = criteria
  const judge = chooseJudge(options)
  const pairs = pairSamples({ before, after })
  const paired = pairs.filter(isPaired)
  // A task type that one version never answered keeps its row, so that it cannot pass unseen.
  const byTask = new Map<string, MeasuredPrompt[]>(pairs.map(({ taskType }) => [taskType, []]))
  for (const [index, pair] of paired.entries()) {
    const texts = [...pair.before, ...pair.after].map(({ response }) => response)
    const distances = await distancesAmong(texts, distance, options.model)
    byTask
      .get(pair.taskType)
      ?.push({ ...measureCase(caseOf(pair), [ACCURACY, ...TEXT_MEASURES], distances), pair })
    options.onProgress?.(index + 1, paired.length)
  }
  const tasks = judgeTasks(byTask, criteria)

  const notes: string[] = []
  if (distance === 'lexical' && options.distance === undefined) {
    notes.push(
      'Distance is lexical, since the embeddings package is not installed. To compare by meaning: npm install --save-dev @huggingface/transformers',
    )
  }
  if (paired.length < pairs.length) {
    notes.push(`Left out: ${counted(pairs.length - paired.length, 'prompt')} that only one version answered.`)
  }
  if (rule === 'permutation' && tasks.some(({ prompts, noise }) => prompts > 0 && noise === undefined)) {
    notes.push(
      'Where each prompt has one sample, a change of content cannot be told from noise and is not tested. Take 3 samples to test it.',
    )
  }
  const hasRegression = tasks.some(({ regression }) => regression)
  const report = {
    hasRegression,
    distance,
    threshold,
    rule,
    alpha,
    tasks,
    prompts: worstFirst([...byTask.values()].flat()),
    notes,
  }
  return judge === undefined ? report : judgeDrift(report, paired, judge, options.judgeAll)
}
