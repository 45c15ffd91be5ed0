import { CallHandler } from '../../scope/call-handler.ts'
import { scriptsIn } from './scripts.ts'

/** Answers the calls of a test that has a script, and leaves those that the script has no reply for. */
export const scriptHandler = new CallHandler(
  'scripted replies',
  ({ traffic, scope }) => traffic === 'llm' && scriptsIn(scope).length > 0,
  async (call) => (await call.scope.load(import('./answer-from-script.ts'))).answerFromScript(call),
)
