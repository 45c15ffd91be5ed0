// How llmh's processes ask one another: one line of JSON each way, over a socket in a folder of the run.
import type { Server, Socket } from 'node:net'
import { join } from 'node:path'
import { parseJson, stringifyJson } from '../base/json/json.ts'
import { withoutScope } from './current-scope.ts'

async function readLine(source: Socket): Promise<unknown> {
  let text = ''
  for await (const chunk of source
    .setEncoding('utf8')
    .iterator({ destroyOnReturn: false }) as AsyncIterable<string>) {
    text += chunk
    if (chunk.endsWith('\n')) return parseJson(text)
  }
  throw new Error('The connection has ended.')
}

export const socketIn = (folder: string): string =>
  join(process.platform === 'win32' ? String.raw`\\?\pipe` : '', folder, 'ask')

/** It keeps no process alive. */
export function answerAt<Question>(path: string, answer: (question: Question) => Promise<object>): Server {
  function answerOn(connection: Socket): void {
    connection.unref().on('error', () => {})
    readLine(connection)
      .then(async (question) => connection.end(`${stringifyJson(await answer(question as Question))}\n`))
      .catch(() => connection.destroy())
  }
  return withoutScope(() => process.getBuiltinModule('node:net').createServer(answerOn).listen(path).unref())
}

export async function askAt<Answer>(path: string, question: object, signal?: AbortSignal): Promise<Answer> {
  const connection = withoutScope(() =>
    process.getBuiltinModule('node:net').createConnection({ path, signal }),
  )
  connection.write(`${stringifyJson(question)}\n`)
  return (await readLine(connection).finally(() => connection.destroy())) as Answer
}
