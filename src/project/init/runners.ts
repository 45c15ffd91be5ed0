export const RUNNERS = ['node', 'vitest', 'jest', 'mocha', 'playwright'] as const
export type Runner = (typeof RUNNERS)[number]

interface Facts {
  label: string
  /** Finds the runner's command in a script. */
  inScript: RegExp
  /** In the order in which the runner looks for them. */
  configs: string[]
  /** What the runner loads, which also holds the types. */
  entry: string
  /** The command for a project that has no script yet. */
  command: string
  /** A recording waits for a model, and must not start again at every change. */
  recordingFlags: string[]
  /** The set-up, for a user who must add it by hand. */
  lines: string[]
}

const withEndings = (name: string, endings: string): string[] =>
  endings.split(' ').map((ending) => `${name}.${ending}`)
const commandOf = (names: string): RegExp =>
  new RegExp(String.raw`(?<![\w.@-])(?:${names})(?:\.[cm]?js)?(?![\w./-])`)

export const FACTS: Record<Runner, Facts> = {
  node: {
    label: 'node:test',
    inScript: /(?<=(?<![\w.-])(?:node|tsx)\s(?:[^&|;]*\s)?)--test(?![\w=-])/,
    configs: [],
    entry: 'llmh/register',
    command: 'node --test',
    recordingFlags: [],
    lines: ['In the command that starts node:test:', '  node --test --import llmh/register'],
  },
  vitest: {
    label: 'Vitest',
    inScript: commandOf('vitest'),
    configs: withEndings('vitest.config', 'ts mts cts js mjs cjs'),
    entry: 'llmh/vitest',
    command: 'vitest run',
    recordingFlags: ['--run', '--testTimeout=60000'],
    lines: ["In Vitest's config, and in each of its projects:", "  test: { setupFiles: ['llmh/vitest'] }"],
  },
  jest: {
    label: 'Jest',
    inScript: commandOf('jest'),
    configs: withEndings('jest.config', 'js ts mjs mts cjs cts json'),
    entry: 'llmh/jest',
    command: 'jest',
    recordingFlags: ['--testTimeout=60000'],
    lines: ["In Jest's config, or in each of its projects:", "  setupFilesAfterEnv: ['llmh/jest']"],
  },
  mocha: {
    label: 'Mocha',
    inScript: commandOf('_?mocha|ts-mocha'),
    configs: withEndings('.mocharc', 'cjs js mjs yaml yml jsonc json'),
    entry: 'llmh/mocha',
    command: 'mocha',
    recordingFlags: ['--timeout=60000'],
    lines: ["In Mocha's config:", '  "require": ["llmh/mocha"]'],
  },
  playwright: {
    label: 'Playwright',
    inScript: /(?<![\w.@/-])playwright test(?![\w./-])/,
    configs: withEndings('playwright.config', 'ts js mts mjs cts cjs'),
    entry: 'llmh/playwright',
    command: 'playwright test',
    recordingFlags: ['--timeout=120000'],
    lines: [
      "In the webServer of Playwright's config:",
      "  env: { NODE_OPTIONS: '--import llmh/register' }",
      'In its tests, in place of @playwright/test:',
      "  import { expect, test } from 'llmh/playwright'",
    ],
  },
}

export const packageOf = (runner: Runner): string => (runner === 'playwright' ? '@playwright/test' : runner)
