import { captureRequest } from '../cassette/capture.ts'
import { readingOf } from '../cassette/reply.ts'
import { describeDifferences } from '../cassette/matching/request-changes.ts'
import { rewriteResponse } from '../wire/rewrite.ts'
import type { Entry } from '../cassette/import/v1/entry.ts'
import { V1Cassette } from '../cassette/import/v1/read-v1.ts'
import { type Form, pythonForm, typescriptForm, type Vendor } from '../cassette/import/v1/request-forms.ts'
import { TYPESCRIPT, withSortedTools } from '../cassette/import/v1/request-id.ts'
import { v1Reply } from '../cassette/import/v1/v1-reply.ts'
import { displayPath } from '../base/files/display-path.ts'
import { LlmhError } from '../base/errors.ts'
import { diffJson } from '../base/json/json-diff.ts'
import { type Json, mapStrings, stringifyJson, tryParseJson } from '../base/json/json.ts'
import type { LlmCall } from '../providers/llm-call.ts'
import type { RecordedRequest } from '../wire/message.ts'
import { printable } from '../base/terminal/printable.ts'
import { type Fields, fields } from '../providers/fields.ts'
import { answerHeaders, endpointOf } from '../providers/request-identity.ts'
import type { Answerer } from './answerers.ts'
import type { Call } from '../scope/call.ts'
import { type Answered, noteAnswered } from '../scope/call-context.ts'
import type { Recorder } from './recorder.ts'
import { plainReply } from './replayed-reply.ts'
import type { Scope } from '../scope/scope.ts'

function vendorOf({ url }: Call): Vendor | undefined {
  const endpoint = endpointOf(url)
  if (endpoint === '/messages') return 'anthropic'
  return endpoint.endsWith('/chat/completions') ? 'openai' : undefined
}

/**
 * Answers from a cassette of llm-test-harness. In `hybrid` that cassette stands in for the provider,
 * so its answers are recorded in llmh's format together with the new ones.
 */
export class Version1 implements Answerer {
  readonly #scope: Scope
  readonly #path: string
  readonly #recorder: Recorder
  readonly #calls: Answered[] = []
  #cassette: V1Cassette | undefined

  constructor(scope: Scope, path: string, recorder: Recorder) {
    this.#scope = scope
    this.#path = path
    this.#recorder = recorder
  }

  async handle(call: Call): Promise<Response> {
    call.signal?.throwIfAborted()
    let request: RecordedRequest = { method: call.method, url: call.url.href }
    try {
      request = captureRequest(call, this.#scope.settings)
      return this.#answer(call, request)
    } catch (error) {
      return this.#recorder.refuse(request, error)
    }
  }

  calls(withMetrics: boolean): LlmCall[] {
    const own = this.#calls.filter(({ isMetric }) => withMetrics || !isMetric).map(({ view }) => view)
    return [...own, ...this.#recorder.calls(withMetrics)]
  }

  #answer(call: Call, request: RecordedRequest): Response | Promise<Response> {
    const cassette = (this.#cassette ??= new V1Cassette(this.#path))
    const vendor = vendorOf(call)
    // Ids were worked out before scrubbing.
    const body = fields(tryParseJson(new TextDecoder().decode(call.body)))
    const entry = vendor && cassette.find(vendor, body)
    const isHybrid = this.#scope.mode === 'hybrid'
    if (entry === undefined || entry.damage !== undefined) {
      if (isHybrid) return this.#recorder.handle(call)
      throw entry ? this.#damaged(cassette, entry) : this.#miss(cassette, vendor, body)
    }
    const response = v1Reply(entry, request)
    if (isHybrid) {
      // Nothing is sent, so no key is needed.
      const headers = new Headers(answerHeaders(call.headers))
      return this.#recorder.handle({ ...call, headers, send: async () => plainReply(response) })
    }
    const reading = readingOf({
      request,
      response: rewriteResponse(response, this.#scope.settings.scrubText),
    })
    this.#calls.push(noteAnswered({ request, status: 200, ...reading, durationMs: entry.durationMs }))
    return plainReply(response)
  }

  #fix(): string {
    return `Record what is missing, and move the rest to llmh's own format:\n  ${this.#scope.command('hybrid')}`
  }

  #damaged(cassette: V1Cassette, entry: Entry): LlmhError {
    return new LlmhError(
      'LLMH_BAD_CASSETTE',
      `${cassette.placeOf(entry)}: llm-test-harness damaged entry ${entry.number} (${printable(entry.id)}) when it recorded: ${entry.damage}.\n\n${this.#fix()}`,
    )
  }

  #miss(cassette: V1Cassette, vendor: Vendor | undefined, body: Fields): LlmhError {
    const headline = `${displayPath(this.#path)}, a cassette of llm-test-harness, has no answer to this request.`
    const details =
      vendor === undefined
        ? ["Such cassettes hold only OpenAI's chat completions and Anthropic's messages."]
        : this.#nearest(cassette, vendor, body)
    return new LlmhError('LLMH_MISS', [headline, ...details, this.#fix()].join('\n\n'))
  }

  #nearest(cassette: V1Cassette, vendor: Vendor, body: Fields): string[] {
    const shown = (form: Form): Json =>
      mapStrings(withSortedTools(form, TYPESCRIPT) as unknown as Json, this.#scope.settings.scrubText)
    const [nearest] = cassette.entries
      .map((entry) => {
        const sent = (entry.isPython ? pythonForm : typescriptForm)(vendor, body)
        const differences = diffJson(shown(entry.request), shown(sent))
        return { entry, differences, size: stringifyJson(differences).length }
      })
      .sort((a, b) => a.size - b.size)
    if (nearest === undefined) return []
    const { entry, differences } = nearest
    const name = `The nearest is entry ${entry.number}, at ${cassette.placeOf(entry)}.`
    return differences.length === 0
      ? [`${name} It differs only in text that was scrubbed.`]
      : [`${name} What differs, as [-recorded-]{+sent now+}:\n${describeDifferences(differences)}`]
  }
}
