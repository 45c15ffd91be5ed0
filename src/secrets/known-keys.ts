import { requireBuilt } from '../base/files/installed-file.ts'
import type { Secrets } from './secrets.ts'

type KeyRules = typeof import('./key-rules.ts')

let keyRules: KeyRules | undefined

function loadKeyRules(): KeyRules {
  return requireBuilt('key-rules.cjs')
}

/** Notes the keys that secretlint knows by their shape. It loads the rules, so a passing replay must not call it. */
export function noteKnownKeys(secrets: Secrets, texts: Iterable<string>): void {
  // Images and vectors are most of some calls, and hold no key.
  const readable = [...texts].filter((text) => text.length < 2000 || /[^A-Za-z\d+/=]/.test(text.slice(100)))
  // A line break may be an escape in JSON that a string holds, and its letter would join the key.
  const content = readable.join('\n"\n').replace(/\\[nrt]/g, ' $& ')
  for (const key of (keyRules ??= loadKeyRules()).findKeys(content))
    secrets.add(key.replace(/ (\\[nrt]) /g, '$1'))
}
