import type { ModelKind } from '../models/model-folder.ts'
import { resultCache } from '../models/result-cache.ts'
import { loadPipeline } from '../models/transformers.ts'

type Extractor = (text: string, options: object) => Promise<{ data: Float32Array }>

export const EMBEDDING_MODEL: ModelKind = {
  noun: 'embedding model',
  code: 'LLMH_EMBEDDINGS_UNAVAILABLE',
  defaultName: 'Xenova/all-MiniLM-L6-v2',
}

// Only unit vectors are stored, so any other length means damage.
export const cachedVector = resultCache('vectors-1', (vector) => Math.abs(Math.hypot(...vector) - 1) < 1e-3)

/** Loads the model in `folder`, and gives a function that embeds one chunk. */
export async function loadModel(folder: string): Promise<(chunk: string) => Promise<Float32Array>> {
  const extract = await loadPipeline<Extractor>(EMBEDDING_MODEL, 'feature-extraction', folder)
  // One chunk at a time: in a batch, a quantized model's vector depends on the other texts.
  return async (chunk) => (await extract(chunk, { pooling: 'mean', normalize: true })).data
}
