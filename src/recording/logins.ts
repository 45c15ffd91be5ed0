// What a tool's reply brings to log in with is stored as a mark and a shape, and replayed as a stand-in.
import { LlmhError } from '../base/errors.ts'
import { displayPath } from '../base/files/paths.ts'
import { stringifyJson } from '../base/json/json.ts'
import { sharedState } from '../base/shared-state.ts'
import { printable } from '../base/terminal/printable.ts'
import { hiddenInReply } from '../cassette/capture.ts'
import { toolNameOf } from '../cassette/tool-traffic.ts'
import { cassettePathOf } from '../config/settings.ts'
import type { Call } from '../scope/call.ts'
import type { Scope } from '../scope/scope.ts'
import { SHORTEST } from '../secrets/credential.ts'
import { type HiddenValue, type Hiding, HidingPass } from '../secrets/hiding.ts'
import { KnownValues } from '../secrets/known-values.ts'
import { MARK } from '../secrets/marks.ts'
import { plainShapeOf, type Shape, shapeOf, standInFor } from '../secrets/stand-ins.ts'
import type { Interaction, Metadata } from '../wire/interaction.ts'
import type { RecordedResponse } from '../wire/message.ts'
import { rewriteResponse } from '../wire/rewrite.ts'
import { recordAnew } from './refusals.ts'

/** The stand-ins that this process has handed out, each with the scope that replayed it. An application may keep one. */
const handedOut = sharedState('stand-ins', () => ({
  values: new KnownValues<Scope>(),
  withMarks: undefined as Scope | undefined,
}))

function handOut(value: string, scope: Scope): void {
  for (const spelling of [
    value,
    value.replace(/%([\dA-F]{2})/g, (_all, code: string) => String.fromCharCode(parseInt(code, 16))),
  ])
    handedOut.values.set(spelling, scope)
}

const IS_SETTING = /^(?:[A-Za-z-]{0,12}|\d{1,4})$/
const IS_LOGIN = /sess|sid|auth|tok|key|jwt|[cx]srf|login|secret|pass|remember/i

/** What a tool's call notes of its reply's credentials and cookies. `response` is as `captureResponse` gave it. */
export function describeLogin(
  response: RecordedResponse,
  headers: Headers,
  hiding: Hiding,
): Pick<Metadata, 'standIns' | 'cookies'> {
  const standIns: Record<string, Shape> = {}
  const note = ({ secret, spelling }: HiddenValue): void => {
    if (secret.isReturned) standIns[secret.mark] ??= shapeOf(spelling, hiding)
  }
  hiddenInReply.get(response)?.values.forEach(note)
  const cookies = headers.getSetCookie().map((cookie) => {
    const [, name = '', value = '', rest = ''] = /^([^=;]*=)?([^;]*)(.*)$/.exec(cookie)!
    const attributes = hiding.scrubText(rest)
    if (value === '' || (IS_SETTING.test(value) && !IS_LOGIN.test(name)))
      return name + hiding.scrubText(value) + attributes
    hiding.secrets.noteResult('set-cookie', value, 'login header')
    const pass = new HidingPass(hiding.secrets, { isReply: true })
    const mark = pass.change(value)
    const isKnown = pass.hidden[0]?.secret.isReturned && pass.hidden[0].secret.mark === mark
    if (isKnown) note(pass.hidden[0]!)
    return name + (isKnown ? mark : plainShapeOf(value)) + attributes
  })
  return { ...(Object.keys(standIns).length > 0 && { standIns }), ...(cookies.length > 0 && { cookies }) }
}

/** A recorded reply as the application is to get it. */
export function withStandIns(
  scope: Scope,
  { response, metadata }: Interaction,
): { response: RecordedResponse; cookies?: string[] } {
  const { standIns = {}, cookies, tool } = metadata
  const { secrets } = scope.settings
  const marks = tool === undefined ? null : stringifyJson([response.json, response.text]).match(MARK)
  if (marks?.some((mark) => standIns[mark] === undefined)) handedOut.withMarks = scope
  for (const [mark, shape] of Object.entries(standIns)) {
    const value = standInFor(shape, mark)
    secrets.noteStandIn(value, mark)
    handOut(value, scope)
  }
  if (metadata.standIns === undefined && cookies === undefined) return { response }
  const fill = (text: string): string =>
    text.replace(MARK, (mark) => (standIns[mark] ? standInFor(standIns[mark], mark) : mark))
  return {
    response: rewriteResponse(response, fill),
    cookies: cookies?.map((cookie) =>
      cookie.replace(/(?<==)[^;]+/, (value) => {
        const made = standInFor(value, 'cookie')
        if (made !== value && made.length >= SHORTEST) handOut(made, scope)
        return fill(made)
      }),
    ),
  }
}

/** Whether a new call to a tool would need a login that these calls only replay. */
export const holdsLogin = (calls: readonly Interaction[]): boolean =>
  calls.some(({ metadata }) => metadata.standIns !== undefined)

/** The error for a call that would go out with a replayed login. A model may be told of one, since it cannot use it. */
export function standInRefusal({ url, headers, body, tool, service }: Call): LlmhError | undefined {
  const { values, withMarks } = handedOut
  if (values.size === 0 && withMarks === undefined) return undefined
  const logins = [...headers.values()].map((value) =>
    /^basic /i.test(value) ? Buffer.from(value.slice(6), 'base64').toString() : value,
  )
  const head = [url.pathname, url.search, ...logins].join('\n')
  const sent = tool === undefined ? head : `${head}\n${Buffer.from(body).toString()}`
  const from = values.findIn(sent)[0]?.facts ?? (/\[REDACTED|%5BREDACTED/.test(sent) ? withMarks : undefined)
  if (from === undefined) return undefined
  const target = tool === undefined ? url.host : (service?.name ?? toolNameOf({ url: url.href }))
  const fix = from.settings.trial
    ? 'Give the tools a live login with LLMH_TOOLS=passthrough.'
    : recordAnew(from, from.isShared ? 'the login' : 'this test')
  return new LlmhError(
    'LLMH_NO_KEY',
    `A new call to ${printable(target)} would log in with a stand-in for the credential that is hidden in ${displayPath(cassettePathOf(from))}. Nothing was sent.\n${fix}`,
  )
}
