import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { LlmhError } from '../../base/errors.ts'
import { displayPath } from '../../base/files/display-path.ts'
import { oneLine, truncate } from '../../base/terminal/plain-text.ts'
import type { ModelKind } from '../models/model-folder.ts'
import { damagedModel, loadPipeline } from '../models/transformers.ts'

/** Gives the probabilities of `LABELS`, in their order. */
export type Classify = (premise: string, hypothesis: string) => Promise<Float32Array>

interface Classifier {
  tokenizer: (text: string, options: object) => { input_ids: { size: number } }
  model: (inputs: object) => Promise<{ logits: { data: Float32Array } }>
}

export const ENTAILMENT_MODEL: ModelKind = {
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
export function labelPlaces(folder: string): number[] {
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

export async function loadClassifier(folder: string): Promise<Classify> {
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
