import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { LlmhError, messageOf } from '../base/errors.ts'
import { displayPath } from '../base/files/paths.ts'
import { printable } from '../base/terminal/printable.ts'
import { hideSecrets } from '../secrets/secrets.ts'
import type { AiSdkModel } from './model.ts'
import type { Caller } from './model.ts'

interface CallerModule {
  getCaller?: (options: { model?: string }) => unknown
  model?: unknown
  default?: CallerModule
}

const FORM = 'export function getCaller() { return async (prompt) => "the answer" }'

async function importModule(path: string): Promise<CallerModule> {
  if (!/\.[cm]?tsx?$/i.test(path)) return (await import(pathToFileURL(path).href)) as CallerModule
  const { createJiti } = await import('jiti')
  return createJiti(import.meta.url, { fsCache: false }).import(path)
}

export const isAiSdkModel = (value: unknown): value is AiSdkModel =>
  typeof (Object(value) as AiSdkModel).doGenerate === 'function'

/** The model or the caller of a user's JavaScript or TypeScript module. */
export async function loadModel(file: string, model: string | undefined): Promise<AiSdkModel | Caller> {
  const path = resolve(file)
  const refuse = (problem: string): LlmhError =>
    new LlmhError('LLMH_BAD_MODULE', `${displayPath(path)} ${problem}`)
  const failed =
    (what: string) =>
    (error: unknown): never => {
      const [, missing] =
        /Cannot find (?:package|module) '((?:@[\w-]+\/)?\w[\w.-]*)/.exec(messageOf(error)) ?? []
      const fix = missing ? `Run "npm install --save-dev ${missing}",` : 'Mend that'
      throw refuse(`${what}: ${printable(hideSecrets(messageOf(error)))}\n${fix} and run again.`)
    }
  if (!existsSync(path)) throw refuse('does not exist. Check the path given as --module.')
  const loaded = await importModule(path).catch(failed('does not load'))
  const getCaller = loaded.getCaller ?? loaded.default?.getCaller
  const own = [loaded.default, loaded.model, loaded.default?.default, loaded.default?.model].find(
    isAiSdkModel,
  )
  if (own !== undefined && getCaller === undefined) return own
  if (typeof getCaller !== 'function')
    throw refuse(`does not export getCaller, nor an AI SDK model as its default. Add one, such as: ${FORM}`)
  const caller = await Promise.resolve()
    .then(() => getCaller({ model }))
    .catch(failed('threw in getCaller()'))
  if (typeof caller !== 'function') throw refuse(`has a getCaller() that returns no function. Write: ${FORM}`)
  return caller as Caller
}
