import { createInterface } from 'node:readline'

export interface Asker<Answer> {
  /** Gives nothing after a quit or the end of input. */
  ask(): Promise<Answer | undefined>
  close(): void
}

/** Asks at the terminal until it gets one of the letters, or `q`. */
export function asker<Answer>(prompt: string, answers: Map<string, Answer>): Asker<Answer> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout, prompt })
  const lines = terminal[Symbol.asyncIterator]()
  async function ask(): Promise<Answer | undefined> {
    terminal.prompt()
    const { value, done } = (await lines.next()) as IteratorResult<string, undefined>
    const letter = done ? 'q' : value.trim().charAt(0).toLowerCase()
    return letter === 'q' ? undefined : (answers.get(letter) ?? ask())
  }
  return { ask, close: () => terminal.close() }
}
