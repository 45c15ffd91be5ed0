import { existsSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { isAbsolute, join, resolve } from 'node:path'
import { elapsed } from '../../base/clock.ts'
import { LlmhError, messageOf } from '../../base/errors.ts'
import { writeAtomically } from '../../base/files/atomic-write.ts'
import { displayPath } from '../../base/files/paths.ts'
import { variables } from '../../base/variables.ts'

/** Where models and their results are kept: one place for all of a user's projects, safe to delete. */
export function cacheFolder(...below: string[]): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = variables()
  return resolve(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), '.cache'), 'llmh', ...below)
}

/** What a model is wanted for, in the words of its error messages. */
export interface ModelKind {
  /** Such as `embedding model`. */
  noun: string
  code: `LLMH_${string}`
  defaultName: string
}

const SETTINGS = ['config.json', 'tokenizer.json', 'tokenizer_config.json']
export const QUANTIZED = 'onnx/model_quantized.onnx'
const FULL_SIZE = 'onnx/model.onnx'
const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/
const DOWNLOAD_MINUTES = 10

// Tests that run side by side wait for one download.
const downloads = new Map<string, Promise<void>>()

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

async function download(kind: ModelKind, model: string, file: string, folder: string): Promise<void> {
  const { HF_ENDPOINT, HF_TOKEN } = variables()
  const hub = (HF_ENDPOINT || 'https://huggingface.co').replace(/\/$/, '')
  let content: Uint8Array
  try {
    const response = await fetch(`${hub}/${model}/resolve/main/${file}`, {
      headers: HF_TOKEN ? { authorization: `Bearer ${HF_TOKEN}` } : {},
      signal: AbortSignal.timeout(DOWNLOAD_MINUTES * 60_000),
    })
    content = await readWithProgress(response, model)
    if (response.status === 404 && file === QUANTIZED) return await download(kind, model, FULL_SIZE, folder)
    if (!response.ok) throw new Error(`${file} gave status ${response.status}`)
    // A captive portal answers anything with its own page, which must not stay in the cache.
    if (content[0] === '<'.charCodeAt(0)) throw new Error(`${file} came back as a web page`)
  } catch (error) {
    if (error instanceof LlmhError) throw error
    throw new LlmhError(
      kind.code,
      `Cannot download the ${kind.noun} ${model}: ${messageOf((error as Error).cause ?? error)}. Check its name and the network, set HF_ENDPOINT to a mirror, or give the folder of a downloaded ONNX model as the \`model\` option.`,
      { cause: error },
    )
  }
  writeAtomically(join(folder, file), content)
}

async function downloadAll(kind: ModelKind, model: string, folder: string): Promise<void> {
  console.error(`llmh: downloading the ${kind.noun} ${model}, once, to ${folder}`)
  for (const file of missingFrom(folder)) await download(kind, model, file, folder)
}

function folderOf(model: string): string {
  return isHubName(model) ? cacheFolder('models', model) : resolve(model)
}

/** Names the weights in a folder. They can be replaced, and their cached results must not outlive them. */
export function identityOf(folder: string): string {
  const { size, mtimeMs } = statSync(join(folder, weightsIn(folder) ?? ''))
  return `${folder} ${size} ${mtimeMs}`
}

/**
 * The folder that holds a model, downloaded first if need be. Transformers.js could download it, but
 * test files run side by side, and its older package lets one read a file that another has half written.
 */
export async function modelFolder(kind: ModelKind, model: string): Promise<string> {
  const folder = folderOf(model)
  const missing = missingFrom(folder)
  if (missing.length === 0) return folder
  if (!isHubName(model)) {
    throw new LlmhError(
      kind.code,
      `No ${kind.noun} in ${displayPath(folder)}: ${existsSync(folder) ? `it lacks ${missing.join(', ')}` : 'there is no such folder'}. Give the folder of an ONNX model, or a Hugging Face name such as ${kind.defaultName}.`,
    )
  }
  if (!downloads.has(folder)) {
    downloads.set(
      folder,
      downloadAll(kind, model, folder).finally(() => downloads.delete(folder)),
    )
  }
  await downloads.get(folder)
  return folder
}
