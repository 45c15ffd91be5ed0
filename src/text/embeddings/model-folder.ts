import { existsSync } from 'node:fs'
import { isAbsolute, join, resolve } from 'node:path'
import { writeAtomically } from '../../base/files/atomic-write.ts'
import { elapsed } from '../../base/clock.ts'
import { displayPath } from '../../base/files/display-path.ts'
import { LlmhError, messageOf } from '../../base/errors.ts'
import { variables } from '../../base/variables.ts'
import { cacheFolder } from './cache-folder.ts'

const SETTINGS = ['config.json', 'tokenizer.json', 'tokenizer_config.json']
export const QUANTIZED = 'onnx/model_quantized.onnx'
const FULL_SIZE = 'onnx/model.onnx'
const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/
const DOWNLOAD_MINUTES = 10

/** The weights that a folder holds, the smaller for choice. */
export function weightsIn(folder: string): string | undefined {
  return [QUANTIZED, FULL_SIZE].find((file) => existsSync(join(folder, file)))
}

function missingFrom(folder: string): string[] {
  const missing = SETTINGS.filter((file) => !existsSync(join(folder, file)))
  return weightsIn(folder) === undefined ? [...missing, QUANTIZED] : missing
}

export function isHubName(model: string): boolean {
  return !isAbsolute(model) && HUB_NAME.test(model) && !existsSync(model)
}

async function readWithProgress(response: Response, label: string): Promise<Uint8Array> {
  const total = Number(response.headers.get('content-length'))
  const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(1)
  const parts: Uint8Array[] = []
  let loaded = 0
  let shownAt = elapsed()
  for await (const part of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    parts.push(part)
    loaded += part.length
    // Whole lines: a test runner passes on no terminal in which to redraw one.
    if (elapsed() - shownAt < 2000 && (loaded !== total || total < 1e6)) continue
    shownAt = elapsed()
    console.error(`llmh: ${label}: ${megabytes(loaded)}${total > 0 ? ` of ${megabytes(total)}` : ''} MB`)
  }
  return Buffer.concat(parts)
}

async function download(model: string, file: string, folder: string): Promise<void> {
  const { HF_ENDPOINT, HF_TOKEN } = variables()
  const hub = (HF_ENDPOINT || 'https://huggingface.co').replace(/\/$/, '')
  let content: Uint8Array
  try {
    const response = await fetch(`${hub}/${model}/resolve/main/${file}`, {
      headers: HF_TOKEN ? { authorization: `Bearer ${HF_TOKEN}` } : {},
      signal: AbortSignal.timeout(DOWNLOAD_MINUTES * 60_000),
    })
    content = await readWithProgress(response, model)
    if (response.status === 404 && file === QUANTIZED) return await download(model, FULL_SIZE, folder)
    if (!response.ok) throw new Error(`${file} gave status ${response.status}`)
    // A captive portal answers anything with its own page, which must not stay in the cache.
    if (content[0] === '<'.charCodeAt(0)) throw new Error(`${file} came back as a web page`)
  } catch (error) {
    if (error instanceof LlmhError) throw error
    throw new LlmhError(
      'LLMH_EMBEDDINGS_UNAVAILABLE',
      `Cannot download the embedding model ${model}: ${messageOf((error as Error).cause ?? error)}. Check its name and the network, set HF_ENDPOINT to a mirror, or give the folder of a downloaded ONNX model as the \`model\` option.`,
      { cause: error },
    )
  }
  writeAtomically(join(folder, file), content)
}

/**
 * The folder that holds a model, downloaded first if need be. Transformers.js could download it, but
 * test files run side by side, and its older package lets one read a file that another has half written.
 */
export async function modelFolder(model: string): Promise<string> {
  const fromHub = isHubName(model)
  const folder = fromHub ? cacheFolder('models', model) : resolve(model)
  const missing = missingFrom(folder)
  if (missing.length === 0) return folder
  if (!fromHub) {
    throw new LlmhError(
      'LLMH_EMBEDDINGS_UNAVAILABLE',
      `No embedding model in ${displayPath(folder)}: ${existsSync(folder) ? `it lacks ${missing.join(', ')}` : 'there is no such folder'}. Give the folder of an ONNX model, or a Hugging Face name such as Xenova/all-MiniLM-L6-v2.`,
    )
  }
  console.error(`llmh: downloading the embedding model ${model}, once, to ${folder}`)
  for (const file of missing) await download(model, file, folder)
  return folder
}
