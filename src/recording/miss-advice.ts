import type { Difference } from '../base/json/json-path.ts'
import { type Json, stringifyJson } from '../base/json/json.ts'
import { printable } from '../base/terminal/printable.ts'
import { Matcher } from '../cassette/matching/matcher.ts'
import { suggestIgnoring } from '../cassette/matching/suggest-ignoring.ts'
import { Tolerance } from '../cassette/matching/tolerance.ts'
import { isArgumentKey, toolNameOf, toolRunOf } from '../cassette/tool-traffic.ts'
import { TOLERANCES, type Tolerated } from '../config/config.ts'
import type { Settings } from '../config/settings.ts'
import { servicesLine, toPaste } from '../config/to-paste.ts'
import { placeOf } from '../providers/place.ts'
import { liveHosts } from '../scope/live-hosts.ts'
import type { Scope } from '../scope/scope.ts'
import { MARK, REDACTED } from '../secrets/marks.ts'
import type { Interaction } from '../wire/interaction.ts'
import type { RecordedRequest } from '../wire/message.ts'
import { findFixtures } from './find-fixtures.ts'

/** The config's `tolerate` with as few additions as make the request match, if any do. */
function widerTolerance(
  settings: Settings,
  request: RecordedRequest,
  calls: readonly Interaction[],
  nearest: Interaction,
): Tolerated[] | undefined {
  const off = TOLERANCES.filter((each) => !settings.tolerate.includes(each))
  const matches = (tolerate: Tolerated[]): boolean =>
    new Matcher(calls, settings, new Tolerance(tolerate)).matching(request).includes(nearest)
  let wider: Tolerated[] = [...TOLERANCES]
  if (off.length === 0 || !matches(wider)) return undefined
  for (const name of off) {
    const without = wider.filter((each) => each !== name)
    if (matches(without)) wider = without
  }
  return wider.length > settings.tolerate.length ? wider : undefined
}

const ABOUT_MARKS =
  'A hidden value differs. One that may be a password or data must stay the same, and so must one that a reply brought.'

/** The marks in a value that stand for one value alone. Their checksums must not be taken for ids that vary. */
function marksOf(value: Json | undefined): string {
  return String(
    stringifyJson(value ?? null)
      .match(MARK)
      ?.filter((mark) => mark !== REDACTED) ?? '',
  )
}

export function toleranceAdvice(
  settings: Settings,
  request: RecordedRequest,
  calls: readonly Interaction[],
  nearest: Interaction,
): string | undefined {
  const tolerate = widerTolerance(settings, request, calls, nearest)
  return tolerate && `If it differs on every run, ${toPaste(settings, { tolerate })}`
}

/** The one line of config that mends all that varies by itself in a request, if anything does. */
export function ignoringAdvice(settings: Settings, differences: Difference[]): string | undefined {
  if (differences.some(({ before, after }) => marksOf(before) !== marksOf(after))) return ABOUT_MARKS
  const ignoring = suggestIgnoring(differences, (values) => findFixtures(settings, values))
  if (ignoring === undefined) return undefined
  const { ignoreFields = [], ignorePatterns = [] } = settings.config
  const { fields, patterns, isEnough } = ignoring
  const advice = toPaste(settings, {
    ignoreFields: fields.length > 0 ? [...ignoreFields, ...fields] : [],
    ignorePatterns:
      patterns.length > 0 ? [...ignorePatterns, ...patterns.map((each) => new RegExp(each))] : [],
  })
  return isEnough
    ? `If it differs on every run, ${advice}`
    : `Part of this seems to differ on every run, and the rest stays a miss. For that part, ${advice}`
}

/** For a request that may hold what a tool returned, which recording the model's calls again would not steady. */
export function toolAdvice(
  scope: Scope,
  request: RecordedRequest,
  calls: readonly Interaction[],
  differences: Difference[],
): string | undefined {
  const recorded = new Set(calls.map((call) => toolRunOf(call)?.name ?? ''))
  const result = differences
    .filter(({ path, before, after }) => path[0] === 'body' && before !== undefined && after !== undefined)
    .map(({ path }) => placeOf(request, path.slice(1)))
    .find((place) =>
      place?.kind === 'result'
        ? !recorded.has(place.tool)
        : place?.kind === 'message' && place.role === 'tool',
    )
  const hosts = [...(liveHosts.find(scope) ?? [])]
  const services = `name its host in llmh.config.js:\n  ${servicesLine(scope.settings, hosts.length > 0 ? hosts : ['api.example.com'])}`
  if (!result) {
    const isInPrompt = differences.some(({ path }) => placeOf(request, path.slice(1)) !== undefined)
    if (hosts.length === 0 || !isInPrompt) return undefined
    return `The test also called ${printable(hosts.join(' and '))}, which is not recorded. If the text that differs comes from there, ${services}`
  }
  const name = result.kind === 'result' ? result.tool : 'name'
  return (
    `A tool gave another result than when this was recorded. If its data varies, record the tool too. ` +
    `For one that asks a server, ${services}\n` +
    `For an MCP server, wrap it or its transport in recordMcp(name, …).\n` +
    `For any other, wrap its function:\n  ${printable(`recordTool(${JSON.stringify(name)}, fn)`)}`
  )
}

/** For a function whose first argument is as it was recorded. A later one may be a context that llmh does not know. */
export function argumentAdvice(request: RecordedRequest, differences: Difference[]): string | undefined {
  const isLater = ({ path: [, key] }: Difference): boolean =>
    isArgumentKey(String(key)) && key !== '$argument1'
  if (request.method !== 'CALL' || !differences.every(isLater)) return undefined
  const call = `recordTool(${JSON.stringify(toolNameOf(request))}, fn, { key: (first) => first })`
  return `If that argument is only a context, say what counts, and record again:\n  ${printable(call)}`
}
