// The two chats that the same eight tests run on.
import { readFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { fixturesOf } from '../support/fixtures.ts'
import { repository } from '../support/project.ts'
import { createApplication } from './application.ts'

const fixture = fixturesOf(import.meta)
export const example = (...names) =>
  Object.fromEntries(
    names.map((name) => [name, readFileSync(join(repository, 'examples/weather-chat', name), 'utf8')]),
  )

export const createExpressChat = (t) =>
  createApplication(
    t,
    example('server.js', 'public/index.html', 'llmh.config.js', 'playwright.config.js', 'chat.spec.js'),
  )

export const NEXT = '../node_modules/next/dist/bin/next'

export const createNextChat = (t) =>
  createApplication(
    t,
    {
      ...example('llmh.config.js', 'chat.spec.js'),
      'playwright.config.js': fixture('config.js'),
      // Its packages are links that lead out of the project.
      'next.config.js': `export default { turbopack: { root: '/' }, devIndicators: false }`,
      'offline.cjs': fixture('offline.cjs'),
      'instrumentation.js': fixture('instrumentation.js'),
      'app/layout.jsx': fixture('layout.jsx'),
      'app/page.jsx': fixture('page.jsx'),
      'app/api/chat/route.js': fixture('route.js'),
    },
    { PATH: [join(repository, 'test/applications/node_modules/.bin'), process.env.PATH].join(delimiter) },
  )
