import { LlmhError } from '../base/errors.ts'
import { printable } from '../base/terminal/printable.ts'
import { didYouMean } from '../base/terminal/text.ts'
import { NAMED_PROVIDERS } from '../providers/build-request.ts'

const OTHER_NAMES: Record<string, string> = { google: 'gemini' }
/** What follows the colon in Ollama's and OpenRouter's names, such as `mistral:7b`. */
const TAG = /^(?:e?\d|(?:latest|instruct|text|chat|code|mini|medium|cloud|v\d)(?:$|[-_.]))/
const MAKERS: [RegExp, string][] = [
  [/^claude/, 'anthropic'],
  [/^(?:gpt-(?!oss)|chatgpt|o\d)/, 'openai'],
  [/^gemini/, 'gemini'],
]

/** The provider whose own model a name is, where it tells. */
export function makerOf(model: string): string | undefined {
  return MAKERS.find(([name]) => name.test(model))?.[1]
}

/** The parts of `provider:model`, or of a provider alone. Nothing for any other name, which may have a colon too. */
export function splitName(given: string): { provider: string; name?: string } | undefined {
  const [prefix = '', ...rest] = given.trim().split(':')
  const [provider, name] = [OTHER_NAMES[prefix.toLowerCase()] ?? prefix.toLowerCase(), rest.join(':').trim()]
  if (!NAMED_PROVIDERS.includes(provider) || (provider === 'mistral' && TAG.test(name))) return undefined
  return { provider, name: name || undefined }
}

/** Whether a name that `splitName` does not take reads as if it began with a provider. */
export function seemsPrefixed(given: string): boolean {
  const [, prefix, name = ''] = /^([a-z][a-z.-]*):(.+)/i.exec(given) ?? []
  return prefix !== undefined && !['ft', 'arn'].includes(prefix) && !TAG.test(name)
}

export function unknownProvider(what: string, given: string): LlmhError {
  const maker = makerOf(given)
  return new LlmhError(
    'LLMH_BAD_ARGUMENT',
    printable(
      `${what} "${given}" names no provider that llmh knows, and no module. Write it as provider:model, such as ${maker ? `${maker}:${given}` : 'openai:gpt-4o'}, with one of ${NAMED_PROVIDERS.join(', ')}. For any other, give a module that exports an AI SDK model or getCaller().${didYouMean(given.split(':')[0]!, NAMED_PROVIDERS)}`,
    ),
  )
}
