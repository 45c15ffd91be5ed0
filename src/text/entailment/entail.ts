import { inspect } from 'node:util'
import { LlmhError } from '../../base/errors.ts'
import { oneLine, truncate } from '../../base/terminal/plain-text.ts'
import { identityOf, modelFolder } from '../models/model-folder.ts'
import { resultCache } from '../models/result-cache.ts'
import { requireLibrary } from '../models/transformers.ts'
import { type Classify, ENTAILMENT_MODEL, labelPlaces, loadClassifier } from './entailment-model.ts'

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
