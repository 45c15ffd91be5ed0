// A project with one test file that talks to a scripted upstream through the real SDKs.
import { createProject, expectExit } from './project.ts'
import { RECORD, startUpstream } from './upstream.ts'

export const CLIENT = `
import OpenAI from 'openai'
export const openai = new OpenAI()
export const chat = (content, more, options) =>
  openai.chat.completions.create({ model: 'small', messages: [{ role: 'user', content }], ...more }, options)
export const ask = async (content, more) => (await chat(content, more)).choices[0].message.content
`

export const HEAD = `
import assert from 'node:assert/strict'
import { after, afterEach, before, beforeEach, describe, test } from 'node:test'
import { ask, chat, openai } from './client.js'
`

/** `body` becomes a.test.js. `run` starts it in one process and asserts the exit code. */
export async function createSuite(t, body, { files, answer } = {}) {
  const upstream = await startUpstream(t, answer)
  const project = createProject({ 'client.js': CLIENT, 'a.test.js': HEAD + body, ...files }, upstream.env)
  const run = async (code, env = {}, flags = []) =>
    expectExit(
      await project.node(['--test-reporter=spec', '--import', 'llmh/register', ...flags, 'a.test.js'], env),
      code,
    )
  return {
    upstream,
    project,
    run,
    record: (code = 0, env = {}, flags = []) => run(code, { ...RECORD, ...env }, flags),
    hybrid: (code = 0, env = {}) => run(code, { ...RECORD, LLMH_MODE: 'hybrid', ...env }),
    /** Replays, and asserts that nothing connected to the upstream. */
    async replay(code = 0, env = {}, flags = []) {
      const { connections } = upstream
      const result = await run(code, env, flags)
      if (upstream.connections !== connections)
        throw new Error(`Replay reached the upstream:\n${result.output}`)
      return result
    },
    cassette: (name) => project.read(`cassettes/a.test.js.d/${name}`),
    cassettes: () => project.list('cassettes').map((path) => path.replace('cassettes/a.test.js.d/', '')),
  }
}

/** An upstream's answer that repeats the last message, so that each reply shows whose it is. */
export const echo = ({ json }) => `Re: ${json.messages.at(-1).content}`
