import { createRequire } from 'node:module'
import { basename, dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { displayPath } from '../../base/files/display-path.ts'
import { LlmhError, messageOf } from '../../base/errors.ts'
import { QUANTIZED, weightsIn } from './model-folder.ts'

type Extractor = (text: string, options: object) => Promise<{ data: Float32Array }>
type Pipeline = (task: string, model: string, options: object) => Promise<Extractor>

export interface Library {
  name: string
  path: string
}

const SUCCESSOR = '@huggingface/transformers'
const PACKAGES = [SUCCESSOR, '@xenova/transformers']

/** The Transformers.js that the user's project has, or else the one beside llmh. */
export function findLibrary(): Library | undefined {
  for (const from of [join(process.cwd(), 'package.json'), import.meta.url]) {
    for (const name of PACKAGES) {
      try {
        return { name, path: createRequire(from).resolve(name) }
      } catch {
        // Not installed here: the next may be.
      }
    }
  }
  return undefined
}

export function requireLibrary(): Library {
  const library = findLibrary()
  if (library !== undefined) return library
  throw new LlmhError(
    'LLMH_EMBEDDINGS_UNAVAILABLE',
    `Comparing by meaning needs Transformers.js, which is not installed. Run: npm install --save-dev ${SUCCESSOR} (@xenova/transformers works too), or give your own function as the \`model\` option.`,
  )
}

async function importPipeline({ name, path }: Library): Promise<Pipeline> {
  try {
    const loaded = (await import(pathToFileURL(path).href)) as {
      pipeline?: Pipeline
      default: { pipeline: Pipeline }
    }
    return loaded.pipeline ?? loaded.default.pipeline
  } catch (error) {
    const fix =
      name === SUCCESSOR
        ? 'Install it again'
        : `Install its successor ${SUCCESSOR}, or override its sharp to 0.34 or later`
    throw new LlmhError(
      'LLMH_EMBEDDINGS_UNAVAILABLE',
      `${name} is installed but does not load: ${messageOf(error).trim().split('\n')[0]}\n${fix}.`,
      { cause: error },
    )
  }
}

/** Loads the model in `folder`, and gives a function that embeds one chunk. */
export async function loadModel(
  library: Library,
  folder: string,
): Promise<(chunk: string) => Promise<Float32Array>> {
  const pipeline = await importPipeline(library)
  const quantized = weightsIn(folder) === QUANTIZED
  // The older package takes no absolute path, but reads a folder that is passed off as its cache.
  // Neither's global `env` is touched: the application may use the library too.
  const [model, options] =
    library.name === SUCCESSOR
      ? [folder, { dtype: quantized ? 'q8' : 'fp32' }]
      : [basename(folder), { quantized, cache_dir: dirname(folder) }]
  try {
    const extract = await pipeline('feature-extraction', model, { ...options, local_files_only: true })
    // One chunk at a time: in a batch, a quantized model's vector depends on the other texts.
    return async (chunk) => (await extract(chunk, { pooling: 'mean', normalize: true })).data
  } catch (error) {
    throw new LlmhError(
      'LLMH_EMBEDDINGS_UNAVAILABLE',
      `Cannot load the embedding model in ${displayPath(folder)}: ${messageOf(error)}\nIf its files are damaged, delete the folder and get the model again.`,
      { cause: error },
    )
  }
}
