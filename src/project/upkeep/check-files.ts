import { existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { DAY_MS, now } from '../../base/clock.ts'
import { isLlmhError, LlmhError } from '../../base/errors.ts'
import { displayPath, PENDING_ENDING } from '../../base/files/paths.ts'
import { readText } from '../../base/files/read-text.ts'
import { tryParseJson } from '../../base/json/json.ts'
import { rewriteJson } from '../../base/json/rewrite-json.ts'
import { counted } from '../../base/terminal/printable.ts'
import { readCalls } from '../../cassette/changes/pair-calls.ts'
import { readCassette } from '../../cassette/format/read-cassette.ts'
import { noteAllIn } from '../../cassette/hidden/before-writing.ts'
import { mayHoldOldMark } from '../../cassette/legacy/hidden-requests.ts'
import { cassetteOfSamples, isSamples, readSamples, samplesFor } from '../../compare/samples.ts'
import type { Settings } from '../../config/settings.ts'
import { isBaseline, readBaseline } from '../../eval/baseline/file.ts'
import { mayHideData, readGolden } from '../../golden/golden-file.ts'
import { HidingPass } from '../../secrets/hiding.ts'
import { REDACTED } from '../../secrets/marks.ts'
import { hideSecrets, type Secret } from '../../secrets/secrets.ts'
import type { Interaction } from '../../wire/interaction.ts'
import { isToolUrl } from '../../wire/message.ts'
import { nameBelow, storedFiles } from './stored-files.ts'
import { oldestOf } from './summarise.ts'
import { isBlob } from './unused-blobs.ts'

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
function describeSecretsIn(path: string, settings: Settings): string | undefined {
  const text = readText(path) ?? ''
  const secrets = settings.secrets.forTest().noteEnvironment()
  const calls = callsIn(path)
  for (const call of calls ?? []) noteAllIn(call, secrets)
  const json = calls === undefined ? (tryParseJson(text) ?? text) : null
  secrets.noteJson(json)

  const holdsSecret = (use: (pass: HidingPass) => unknown, isSaid = false): boolean => {
    // What a model made up is kept when it is recorded.
    const pass = new HidingPass(secrets, {
      isReply: true,
      spares: ({ mayVary, isDoubtful = false }: Secret) => isSaid && isDoubtful && !mayVary,
    })
    use(pass)
    return pass.hidden.length > 0
  }
  // A stream may cut a key into pieces, and a blob is on no line.
  const call = (calls ?? []).findIndex(
    ({ request, response }) =>
      holdsSecret((pass) => pass.request(request)) ||
      holdsSecret((pass) => pass.response(response), !isToolUrl(request.url)),
  )
  if (
    call < 0 &&
    !holdsSecret((pass) => pass.inBytes({ json: rewriteJson(json, pass.change) })) &&
    !holdsSecret((pass) => pass.change(text), calls !== undefined)
  )
    return undefined
  const lines = text
    .split('\n')
    .flatMap((line, index) => (holdsSecret((pass) => pass.change(line)) ? index + 1 : []))
  const more = lines.length > 1 ? ` (and ${counted(lines.length - 1, 'more line')})` : ''
  const place = lines.length > 0 ? `:${lines[0]}${more}` : call < 0 ? '' : `, call ${call + 1}`
  return (
    `${displayPath(path)}${place}: this looks like a key, a token or a password. Revoke it if it is real, then record or approve this file again. ` +
    'If it is ordinary data, list its name under "notSecret".'
  )
}

/** Says which calls of a cassette, or whether a golden, have a mark that a release may have put in the place of data. */
function describeOldMarks(path: string, { scrubbers }: Settings): string | undefined {
  const cause =
    'an older llmh hid something here, and took some ordinary data for credentials. A change to it may go unnoticed'
  const calls = callsIn(path)
  if (calls === undefined) {
    const golden =
      path.endsWith('.json') && readText(path)?.includes(REDACTED) && !isSamples(path) && !isBaseline(path)
        ? readGolden(path)
        : undefined
    return golden && mayHideData(golden)
      ? `${displayPath(path)}: ${cause}. Approve it again with LLMH_UPDATE=1.`
      : undefined
  }
  const numbers = calls.flatMap((call, index) =>
    mayHoldOldMark(call, scrubbers.length > 0) ? index + 1 : [],
  )
  if (numbers.length === 0) return undefined
  const more = numbers.length > 1 ? ` (and ${counted(numbers.length - 1, 'more call')})` : ''
  return `${displayPath(path)}, call ${numbers[0]}${more}: ${cause}. Run its test with LLMH_MODE=record.`
}

export interface FileProblem {
  /** `hidden` and `outdated` are only notices: every test replays. */
  kind: 'damaged' | 'secret' | 'pending' | 'old' | 'hidden' | 'outdated'
  path: string
  /** Names the file, the cause and the fix. It never quotes a secret. */
  message: string
}

function problemOf(kind: FileProblem['kind'], path: string, message: string | undefined): FileProblem[] {
  return message === undefined ? [] : [{ kind, path, message }]
}

function checkCassette(path: string, maxAgeMs: number): FileProblem[] {
  const oldest = oldestOf(readCassette(path)?.calls ?? [])
  const age = oldest === undefined ? 0 : now() - Date.parse(oldest)
  if (!(age > maxAgeMs)) return []
  const message = `${displayPath(path)}: a call was recorded ${counted(Math.floor(age / DAY_MS), 'day')} ago. Run its test with LLMH_MODE=record.`
  return [{ kind: 'old', path, message }]
}

function checkSamples(path: string, settings: Settings, maxAgeMs: number): FileProblem[] {
  const age = now() - Date.parse(readSamples(path)!.sampledAt)
  const calls = callsIn(cassetteOfSamples(path))
  if (!existsSync(cassetteOfSamples(path)))
    return problemOf(
      'outdated',
      path,
      `${displayPath(path)} has no cassette. "npx llmh prune --delete" deletes it.`,
    )
  if (age > maxAgeMs)
    return problemOf(
      'old',
      path,
      `${displayPath(path)}: the samples were taken ${counted(Math.floor(age / DAY_MS), 'day')} ago. Take them again with "npx llmh sample -- COMMAND".`,
    )
  return problemOf('outdated', path, calls && samplesFor(path, readCalls(calls), settings).unused?.message)
}

function checkContent(path: string, settings: Settings, maxAgeMs: number): FileProblem[] {
  const { cassettesDir, goldenDir } = settings
  if (isSamples(path) && nameBelow(cassettesDir, path)) return checkSamples(path, settings, maxAgeMs)
  if (path.endsWith(PENDING_ENDING)) {
    const message = `${displayPath(path)}: this waits for a decision. Run "npx llmh review".`
    return [{ kind: 'pending', path, message }]
  }
  if (path.endsWith('.yaml') && nameBelow(cassettesDir, path)) return checkCassette(path, maxAgeMs)
  if (!path.endsWith('.json')) return []
  if (
    nameBelow(join(goldenDir, 'baselines'), path) ||
    basename(dirname(path)) === '.baselines' ||
    isBaseline(path)
  )
    readBaseline(path)
  else if (nameBelow(goldenDir, path)) readGolden(path)
  return []
}

function orDamaged(path: string, check: () => FileProblem[]): FileProblem[] {
  try {
    return check()
  } catch (error) {
    if (!isLlmhError(error)) throw error
    return [{ kind: 'damaged', path, message: hideSecrets(error.message) }]
  }
}

/** Reads every cassette, file of samples, golden and baseline, and says what should not be in a repository. */
export function checkFiles(
  projects: Settings[],
  maxAgeMs = Infinity,
): { files: number; problems: FileProblem[]; notices: FileProblem[] } {
  const isChecked = (path: string): boolean =>
    isBlob(path) ? path.endsWith('.txt') : /\.(?:ya?ml|json)(?:\.new)?$/.test(path)
  // Packages may share a folder.
  const files = new Map(
    projects.flatMap((settings) =>
      storedFiles(settings)
        .filter(isChecked)
        .map((path) => [path, settings] as const),
    ),
  )
  if (files.size === 0) {
    const [{ cassettesDir, goldenDir }, ...packages] = projects as [Settings, ...Settings[]]
    const more = packages.length > 0 ? `, nor in the workspace's ${counted(packages.length, 'package')}` : ''
    throw new LlmhError(
      'LLMH_NOT_FOUND',
      `There is nothing to check in ${displayPath(cassettesDir)} or ${displayPath(goldenDir)}${more}. Run this in the project that has the tests.`,
    )
  }
  const all = [...files].flatMap(([path, settings]) => {
    const found = [
      () => checkContent(path, settings, maxAgeMs),
      () => problemOf('secret', path, describeSecretsIn(path, settings)),
      () => problemOf('hidden', path, describeOldMarks(path, settings)),
    ].flatMap((check) => orDamaged(path, check))
    // Each check meets a file that cannot be read.
    return [...new Map(found.map((problem) => [problem.message, problem])).values()]
  })
  const isNotice = ({ kind }: FileProblem): boolean => kind === 'hidden' || kind === 'outdated'
  return { files: files.size, problems: all.filter((each) => !isNotice(each)), notices: all.filter(isNotice) }
}
