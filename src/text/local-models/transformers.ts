import { createRequire } from 'node:module'
import { basename, dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { LlmhError, messageOf } from '../../base/errors.ts'
import { displayPath } from '../../base/files/paths.ts'
import { type ModelKind, QUANTIZED, weightsIn } from './model-folder.ts'

type Pipeline = (task: string, model: string, options: object) => Promise<unknown>

interface Library {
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

export function requireLibrary(kind: ModelKind): Library {
  const library = findLibrary()
  if (library !== undefined) return library
  throw new LlmhError(
    kind.code,
    `Comparing by meaning needs Transformers.js, which is not installed. Run: npm install --save-dev ${SUCCESSOR} (@xenova/transformers works too), or give your own function as the \`model\` option.`,
  )
}

async function importPipeline(kind: ModelKind, { name, path }: Library): Promise<Pipeline> {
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
      kind.code,
      `${name} is installed but does not load: ${messageOf(error).trim().split('\n')[0]}\n${fix}.`,
      { cause: error },
    )
  }
}

/** The pipeline of Transformers.js for `task`, with the model in `folder`. */
export async function loadPipeline<Loaded>(
  kind: ModelKind,
  task: string,
  folder: string,
  sessionOptions?: object,
): Promise<Loaded> {
  const library = requireLibrary(kind)
  const pipeline = await importPipeline(kind, library)
  const quantized = weightsIn(folder) === QUANTIZED
  // The older package takes no absolute path, but reads a folder that is passed off as its cache.
  // Neither's global `env` is touched: the application may use the library too.
  const [model, options] =
    library.name === SUCCESSOR
      ? [folder, { dtype: quantized ? 'q8' : 'fp32', session_options: sessionOptions }]
      : [basename(folder), { quantized, cache_dir: dirname(folder) }]
  try {
    return (await pipeline(task, model, { ...options, local_files_only: true })) as Loaded
  } catch (error) {
    throw damagedModel(kind, folder, error)
  }
}

export function damagedModel(kind: ModelKind, folder: string, cause: unknown): LlmhError {
  return new LlmhError(
    kind.code,
    `Cannot load the ${kind.noun} in ${displayPath(folder)}: ${messageOf(cause)}\nIf its files are damaged, delete the folder and get the model again.`,
    { cause },
  )
}
