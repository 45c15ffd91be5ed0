import { displayPath } from '../../base/files/display-path.ts'
import { readText } from '../../base/files/read-text.ts'
import { tryParseJson } from '../../base/json/json.ts'
import { counted } from '../../base/terminal/printable.ts'
import { readCassette } from '../../cassette/format/read-cassette.ts'
import { noteAllIn } from '../../cassette/hidden/before-writing.ts'
import { isLlmhError } from '../../base/errors.ts'
import { counting } from '../../secrets/hiding.ts'
import { noteKnownKeys } from '../../secrets/known-keys.ts'
import { Secrets } from '../../secrets/secrets.ts'
import type { Interaction } from '../../wire/interaction.ts'
import { rewriteInteraction } from '../../wire/rewrite.ts'

function callsIn(path: string): Interaction[] | undefined {
  try {
    return /\.yaml(?:\.new)?$/.test(path) ? readCassette(path)?.calls : undefined
  } catch (error) {
    // A damaged file is reported by itself, and is still searched as text.
    if (isLlmhError(error)) return undefined
    throw error
  }
}

/** Says where a file holds a credential, by the rule that hides one when it is written. It never quotes one. */
export function describeSecretsIn(path: string): string | undefined {
  const text = readText(path) ?? ''
  const secrets = new Secrets().noteEnvironment()
  const calls = callsIn(path)
  for (const call of calls ?? []) noteAllIn(call, secrets)
  if (calls === undefined) secrets.noteJson(tryParseJson(text) ?? text)
  noteKnownKeys(secrets, [text])

  const holdsSecret = (use: (change: (text: string) => string) => unknown): boolean => {
    const hide = counting(secrets.hideCredentials)
    use(hide.change)
    return hide.count() > 0
  }
  const lines = text
    .split('\n')
    .flatMap((line, index) => (holdsSecret((hide) => hide(line)) ? index + 1 : []))
  // A stream may cut a key into pieces, and a private key takes several lines.
  const call = calls?.findIndex((each) => holdsSecret((hide) => rewriteInteraction(each, hide))) ?? -1
  if (lines.length === 0 && call < 0 && !holdsSecret((hide) => hide(text))) return undefined
  const more = lines.length > 1 ? ` (and ${counted(lines.length - 1, 'more line')})` : ''
  const place = lines.length > 0 ? `:${lines[0]}${more}` : call < 0 ? '' : `, call ${call + 1}`
  return `${displayPath(path)}${place}: this looks like a key or a token. Revoke it if it is real, then record or approve this file again.`
}
