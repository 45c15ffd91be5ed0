import { RequestHandler } from 'msw'
import { cassetteStep, filedAsToolStep, version1Step } from '../recording/steps.ts'
import { currentContext } from '../scope/call-context.ts'
import { type Call, chainOf, type Step } from '../scope/call.ts'
import { parentLinkOf } from '../scope/parent-link.ts'
import { faultStep } from '../scripting/faults/inject-fault.ts'
import { scriptStep } from '../scripting/replies/scripts.ts'
import { serviceStep } from '../tools/services/service-handler.ts'
import { trialStep } from '../trial/command/trial-handler.ts'
import { sideTrafficStep } from './side-traffic/side-traffic.ts'

/** In a server, faults and scripts are those of the test, whose process is asked about each call. */
const planStep: Step = (call, next) => {
  const server =
    call.traffic === 'llm' && currentContext()?.within === undefined
      ? parentLinkOf(call.scope)?.server
      : undefined
  if (server === undefined) return next(call)
  return call.scope.load(server.planFor(call)).then((plan) => next({ ...call, plan }))
}

/** The first step to answer a call wins. The handlers of `server.use` come before them all. */
const answer = chainOf([
  filedAsToolStep,
  planStep,
  faultStep,
  scriptStep,
  sideTrafficStep,
  trialStep,
  version1Step,
  cassetteStep,
  serviceStep,
])

/** llmh's MSW handler for one call. `isUsed` tells afterwards whether the call got this far. */
export class CallHandler extends RequestHandler {
  readonly #call: Call

  constructor(call: Call) {
    super({ info: { header: 'llmh', callFrame: '' } as never, resolver() {} })
    this.#call = call
  }

  predicate(): boolean {
    return true
  }

  /** There is nothing to parse or match and no generator to follow, on which MSW would spend a dozen promises. */
  override async run({
    request,
    requestId,
  }: Parameters<RequestHandler['run']>[0]): ReturnType<RequestHandler['run']> {
    this.isUsed = true
    const handled = answer(this.#call)
    const response = await (handled instanceof Promise ? await handled : handled)?.response
    return { handler: this, request, requestId, response }
  }

  log(): void {}
}
