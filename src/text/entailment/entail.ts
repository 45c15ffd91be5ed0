import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { inspect } from 'node:util'
import { LlmhError } from '../../base/errors.ts'
import { displayPath } from '../../base/files/paths.ts'
import { oneLine, truncate } from '../../base/terminal/text.ts'
import { identityOf, modelFolder, type ModelKind } from '../local-models/model-folder.ts'
import { resultCache } from '../local-models/result-cache.ts'
import { damagedModel, loadPipeline, requireLibrary } from '../local-models/transformers.ts'

/** Gives the probabilities of `LABELS`, in their order. */
type Classify = (premise: string, hypothesis: string) => Promise<Float32Array>

interface Classifier {
  tokenizer: (text: string, options: object) => { input_ids: { size: number } }
  model: (inputs: object) => Promise<{ logits: { data: Float32Array } }>
}

const ENTAILMENT_MODEL: ModelKind = {
  noun: 'entailment model',
  code: 'LLMH_ENTAILMENT_UNAVAILABLE',
  defaultName: 'Xenova/nli-deberta-v3-xsmall',
}

const LABELS = ['entailment', 'contradiction', 'neutral']
const WINDOW_TOKENS = 512
// Test files already run side by side, and more threads gain little on one short pair.
const ONE_THREAD = { intraOpNumThreads: 1, interOpNumThreads: 1 }

function noEntailmentModel(folder: string, problem: string): LlmhError {
  return new LlmhError(
    'LLMH_BAD_ENTAILMENT',
    `The model in ${displayPath(folder)} is no entailment model: ${problem}. Leave out the \`model\` option, or give a model for natural language inference (NLI) such as ${ENTAILMENT_MODEL.defaultName}. If llmh downloaded it, delete that folder to get it again.`,
  )
}

function labelsIn(folder: string): string[] {
  try {
    const config = JSON.parse(readFileSync(join(folder, 'config.json'), 'utf8')) as { id2label?: object }
    return Object.values(config.id2label ?? {}).map((label) => String(label).toLowerCase())
  } catch (error) {
    throw damagedModel(ENTAILMENT_MODEL, folder, error)
  }
}

/** Where each of `LABELS` stands in the model's output. Models order them differently. */
function labelPlaces(folder: string): number[] {
  const labels = labelsIn(folder)
  const places = LABELS.map((label) => labels.indexOf(label))
  if (labels.length === LABELS.length && !places.includes(-1)) return places
  const found = labels.length === 0 ? 'none' : oneLine(truncate(labels.join(', '), 80))
  throw noEntailmentModel(folder, `config.json must list the labels ${LABELS.join(', ')}, and lists ${found}`)
}

function softmax(logits: number[]): Float32Array {
  const powers = logits.map((logit) => Math.exp(logit - Math.max(...logits)))
  const sum = powers.reduce((a, b) => a + b)
  return Float32Array.from(powers, (power) => power / sum)
}

/** Labels in the wrong order, or weights for another task, could otherwise pass every text. */
async function tryOut(classify: Classify, folder: string): Promise<void> {
  const premise = 'The door is open.'
  for (const [label, hypothesis] of [premise, 'The door is not open.'].entries()) {
    const probabilities = await classify(premise, hypothesis).catch((error: unknown) => {
      throw damagedModel(ENTAILMENT_MODEL, folder, error)
    })
    if (probabilities[label]! > 0.5) continue
    throw noEntailmentModel(folder, `it finds no ${LABELS[label]} between "${premise}" and "${hypothesis}"`)
  }
}

async function loadClassifier(folder: string): Promise<Classify> {
  const places = labelPlaces(folder)
  // The pipeline itself takes no pair of texts, but its two halves do.
  const { tokenizer, model } = await loadPipeline<Classifier>(
    ENTAILMENT_MODEL,
    'text-classification',
    folder,
    ONE_THREAD,
  )
  // One pair at a time: in a batch, a quantized model's result depends on the other pairs.
  const classify: Classify = async (premise, hypothesis) => {
    const inputs = tokenizer(premise, { text_pair: hypothesis })
    // What the model cannot read to its end is not shown to follow. Cutting it off could hide a change.
    if (inputs.input_ids.size > WINDOW_TOKENS) return Float32Array.of(0, 0, 1)
    const { logits } = await model(inputs)
    return softmax(places.map((place) => logits.data[place] ?? Number.NaN))
  }
  await tryOut(classify, folder)
  return classify
}

/** How likely it is, from 0 to 1, that a hypothesis follows from a premise, and that it contradicts it. */
interface Entailment {
  entailment: number
  contradiction: number
}

// Its parameter is that of an embedding function, so that TypeScript infers it for a `model` of either kind.
/** Is given `[premise, hypothesis]`. */
export type EntailFunction = (texts: string[]) => Entailment | Promise<Entailment>

export type Entail = (premise: string, hypothesis: string) => Promise<Entailment>

const loaded = new Map<string, Promise<Classify>>()

const cachedProbabilities = resultCache(
  'entailment-1',
  (numbers) => numbers.length === 3 && Math.abs(numbers.reduce((a, b) => a + b) - 1) < 1e-3,
)

// Never cached: a function that calls a provider must make the same calls whichever tests ran before.
function entailByFunction(model: EntailFunction): Entail {
  return async (premise, hypothesis) => {
    const result: Partial<Entailment> | undefined = await model([premise, hypothesis])
    const isProbability = (value: unknown): boolean => typeof value === 'number' && value >= 0 && value <= 1
    if (isProbability(result?.entailment) && isProbability(result?.contradiction)) return result as Entailment
    throw new LlmhError(
      'LLMH_BAD_ENTAILMENT',
      `The \`model\` function is given [premise, hypothesis], and must return { entailment, contradiction }: two numbers from 0 to 1. It returned ${oneLine(truncate(inspect(result, { breakLength: Infinity }), 80))}.`,
    )
  }
}

/** Checks that the model is there, downloading it if need be. It is loaded by the first pair that is not cached. */
export async function entailWith(
  model: string | EntailFunction = ENTAILMENT_MODEL.defaultName,
): Promise<Entail> {
  if (typeof model === 'function') return entailByFunction(model)
  // Checked even if every pair is cached, or a run would pass here and fail on a fresh machine.
  const library = requireLibrary(ENTAILMENT_MODEL)
  const folder = await modelFolder(ENTAILMENT_MODEL, model)
  // The two packages round differently, and a cached verdict must be the one that a fresh run gives.
  const identity = `${library.name} ${identityOf(folder)} ${labelPlaces(folder).join()}`
  return async (premise, hypothesis) => {
    const [entailment = 0, contradiction = 0] = await cachedProbabilities(
      JSON.stringify([identity, premise, hypothesis]),
      async () => {
        const loading = loaded.get(identity) ?? loadClassifier(folder)
        loaded.set(identity, loading)
        return (await loading)(premise, hypothesis)
      },
    )
    return { entailment, contradiction }
  }
}
