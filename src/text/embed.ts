import { LlmhError } from '../base/errors.ts'
import { identityOf, isHubName, modelFolder, type ModelKind } from './local-models/model-folder.ts'
import { resultCache } from './local-models/result-cache.ts'
import { findLibrary, loadPipeline, requireLibrary } from './local-models/transformers.ts'
import { sentencesOf } from './sentences.ts'

// No tokenizer makes more than one token of a byte, so a chunk fits the usual window of 512.
const LONGEST_BYTES = 500

function piecesOf(sentence: string): string[] {
  if (Buffer.byteLength(sentence) <= LONGEST_BYTES) return [sentence]
  return sentence.match(/\S{1,120}/gu) ?? []
}

/** A text in parts that a model reads to their end, cut between sentences where it can be. */
export function chunksOf(text: string): string[] {
  if (Buffer.byteLength(text) <= LONGEST_BYTES) return [text]
  const chunks: string[] = []
  let chunk = ''
  for (const piece of sentencesOf(text).flatMap(piecesOf)) {
    if (chunk !== '' && Buffer.byteLength(`${chunk} ${piece}`) > LONGEST_BYTES) {
      chunks.push(chunk)
      chunk = ''
    }
    chunk = chunk === '' ? piece : `${chunk} ${piece}`
  }
  return [...chunks, chunk]
}

type Extractor = (text: string, options: object) => Promise<{ data: Float32Array }>

export const EMBEDDING_MODEL: ModelKind = {
  noun: 'embedding model',
  code: 'LLMH_EMBEDDINGS_UNAVAILABLE',
  defaultName: 'Xenova/all-MiniLM-L6-v2',
}

// Only unit vectors are stored, so any other length means damage.
const cachedVector = resultCache('vectors-1', (vector) => Math.abs(Math.hypot(...vector) - 1) < 1e-3)

/** Loads the model in `folder`, and gives a function that embeds one chunk. */
async function loadModel(folder: string): Promise<(chunk: string) => Promise<Float32Array>> {
  const extract = await loadPipeline<Extractor>(EMBEDDING_MODEL, 'feature-extraction', folder)
  // One chunk at a time: in a batch, a quantized model's vector depends on the other texts.
  return async (chunk) => (await extract(chunk, { pooling: 'mean', normalize: true })).data
}

/** Gives one vector for each text, in order. */
export type EmbedFunction = (texts: string[]) => Promise<ArrayLike<number>[]> | ArrayLike<number>[]

export interface EmbedOptions {
  /** A Hugging Face name, the folder of an ONNX model, or a function. Default `Xenova/all-MiniLM-L6-v2`. */
  model?: string | EmbedFunction
}

const loaded = new Map<string, ReturnType<typeof loadModel>>()

/** Whether either Transformers.js package is installed. Nothing is loaded to find out. */
export function embeddingsAvailable(): boolean {
  return findLibrary() !== undefined
}

/** The cosine of two unit vectors, from -1 to 1. */
export function cosine(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let product = 0
  for (let index = 0; index < a.length; index++) product += (a[index] ?? 0) * (b[index] ?? 0)
  return Math.max(-1, Math.min(1, product))
}

function toUnit(vector: ArrayLike<number>): Float32Array {
  const numbers = Array.from(vector)
  const length = Math.sqrt(numbers.reduce((sum, each) => sum + each * each, 0))
  return Float32Array.from(numbers, (each) => each / (length || 1))
}

// Never cached: a function that calls a provider must make the same calls whichever tests ran before.
async function embedByFunction(texts: string[], model: EmbedFunction): Promise<Float32Array[]> {
  const vectors: (ArrayLike<number> | undefined)[] = await model(texts)
  const isVector = (each?: ArrayLike<number>): each is ArrayLike<number> =>
    Boolean(each?.length) &&
    each?.length === vectors[0]?.length &&
    Array.from(each ?? []).every(Number.isFinite)
  if (Array.isArray(vectors) && vectors.length === texts.length && vectors.every(isVector))
    return vectors.map(toUnit)
  throw new LlmhError(
    'LLMH_BAD_EMBEDDING',
    `The \`model\` function was given ${texts.length} texts, and must return an array of as many vectors: arrays of finite numbers, all of one length.`,
  )
}

/** A unit vector for each text. A long text is the mean of its chunks, so that all of it counts. */
export async function embed(texts: readonly string[], options: EmbedOptions = {}): Promise<Float32Array[]> {
  const { model = EMBEDDING_MODEL.defaultName } = options
  if (texts.length === 0) return []
  if (typeof model === 'function') return embedByFunction([...texts], model)
  // Checked even if every vector is cached, or a run would pass here and fail on a fresh machine.
  requireLibrary(EMBEDDING_MODEL)
  const identity = isHubName(model) ? model : identityOf(await modelFolder(EMBEDDING_MODEL, model))

  async function compute(text: string): Promise<Float32Array> {
    const loading = loaded.get(identity) ?? modelFolder(EMBEDDING_MODEL, model as string).then(loadModel)
    loaded.set(identity, loading)
    const embedChunk = await loading
    const sum: number[] = []
    for (const chunk of chunksOf(text)) {
      for (const [index, each] of (await embedChunk(chunk)).entries()) {
        sum[index] = (sum[index] ?? 0) + each * (chunk.length || 1)
      }
    }
    return toUnit(sum)
  }

  const vectors: Float32Array[] = []
  for (const text of texts) vectors.push(await cachedVector(`${identity}\n${text}`, () => compute(text)))
  return vectors
}
