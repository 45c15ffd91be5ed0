import { LineCounter, parseDocument, type ScalarTag } from 'yaml'
import { displayPath } from '../core/display-path.ts'
import { LlmhError, messageOf } from '../core/errors.ts'
import { parseJson } from '../core/json.ts'
import { printable } from '../core/printable.ts'
import { conflictLine } from '../core/read-text.ts'
import { hideSecrets } from './secrets.ts'

function plain(name: string, test: RegExp, resolve: (text: string) => unknown): ScalarTag {
  return { tag: `tag:yaml.org,2002:${name}`, default: true, test, resolve }
}

// Python and Ruby leave texts such as `1e3`, `09` and `y` unquoted. So only what they write for
// other types is read as those, which is narrower than either version of YAML.
const TAGS: ScalarTag[] = [
  plain('null', /^(?:null|~)?$/, () => null),
  plain('bool', /^(?:true|false)$/, (text) => text === 'true'),
  plain('int', /^-?(?:0|[1-9]\d*)$/, parseJson),
  plain('float', /^-?\d+\.\d*(?:e[-+]\d+)?$/, Number),
  ...['tag:yaml.org,2002:binary', '!binary'].map((tag) => ({
    tag,
    resolve: (text: string) => Buffer.from(text, 'base64'),
  })),
]

/** The value of a YAML file that another recorder wrote. Binary values are `Buffer`s. */
export function parseForeignYaml(path: string, text: string): unknown {
  const refuse = (line: number, cause: string): LlmhError =>
    new LlmhError(
      'LLMH_BAD_CASSETTE',
      `${displayPath(path)}:${line}: ${printable(hideSecrets(cause))}. Mend the file or restore it from git.`,
    )
  const conflict = conflictLine(text)
  if (conflict !== undefined) throw refuse(conflict, 'this file holds merge-conflict markers')
  const lineCounter = new LineCounter()
  const document = parseDocument(text, {
    schema: 'failsafe',
    customTags: TAGS,
    prettyErrors: false,
    lineCounter,
  })
  const [error] = document.errors
  if (error)
    throw refuse(
      lineCounter.linePos(error.pos[0]).line,
      `this is not valid ${/^\s*[[{]/.test(text) ? 'JSON' : 'YAML'}: ${error.message}`,
    )
  try {
    return document.toJS({ maxAliasCount: 10_000 })
  } catch (thrown) {
    throw refuse(1, `this is not valid YAML: ${messageOf(thrown)}`)
  }
}
