// Adds the lines that have a runner load llmh.
import { posix } from 'node:path'
import { globSync } from 'tinyglobby'
import { isScalar, isSeq, parseDocument } from 'yaml'
import { configOf, type Project } from './detect.ts'
import type { Draft } from './draft.ts'
import { withListItem, withString } from './edit-source.ts'
import { child, has, propertyOf, readSource, type SourceText, stringsAt, UnsafeEdit } from './read-source.ts'
import { FACTS } from './runners.ts'

const VITE_CONFIGS = FACTS.vitest.configs.map((name) => name.replace('vitest', 'vite'))
const VITEST_WORKSPACES = ['workspace', 'projects'].flatMap((kind) =>
  ['ts', 'mts', 'js', 'mjs', 'json'].map((ending) => `vitest.${kind}.${ending}`),
)
const VITEST_TYPES = '/// <reference types="vitest/config" />\n'

/** `apart` are the settings that split a run into projects, which do not inherit the list. */
function addToList(draft: Draft, name: string, path: string[], entry: string, apart: string[] = []): void {
  // In a config that llmh cannot edit, its owner may have added the line.
  if (new RegExp(String.raw`^(?!\s*(?:\/\/|\/?\*)).*["'\`]${entry}["'\`]`, 'm').test(draft.read(name) ?? ''))
    return
  draft.edit(name, (source) => {
    const split = apart.find((key) => has(source, [...path.slice(0, -1), key]))
    if (split !== undefined) throw new UnsafeEdit(`has "${split}", and each of those needs the line`)
    return stringsAt(source, path).includes(entry) ? source.text : withListItem(source, path, entry)
  })
}

function setUpNode(draft: Draft, { scripts }: Project): void {
  const flag = new RegExp(FACTS.node.inScript, 'g')
  for (const [name, command] of Object.entries(scripts)) {
    if (command.includes(FACTS.node.entry) || !FACTS.node.inScript.test(command)) continue
    draft.edit('package.json', (source) =>
      withString(source, ['scripts', name], command.replace(flag, '$& --import llmh/register')),
    )
  }
}

function setUpVitest(draft: Draft, project: Project): void {
  const workspace = draft.find(VITEST_WORKSPACES)
  if (workspace !== undefined) {
    if (draft.read(workspace)?.includes(FACTS.vitest.entry)) return
    throw new UnsafeEdit(`${workspace} lists projects, and each of those needs the line`)
  }
  const name = configOf(draft, project) ?? draft.find(VITE_CONFIGS)
  if (name === undefined) {
    const text =
      "import { defineConfig } from 'vitest/config'\n\nexport default defineConfig({ test: { setupFiles: ['llmh/vitest'] } })\n"
    return draft.write(`vitest.config.${project.isTypeScript ? 'mts' : 'mjs'}`, text)
  }
  addToList(draft, name, ['test', 'setupFiles'], FACTS.vitest.entry, ['projects', 'workspace'])
  // Vite's own types know no `test`.
  const text = draft.read(name) ?? ''
  if (/^vite\.config\.[cm]?ts$/.test(name) && !/["']vitest(?:\/config)?["']/.test(text))
    draft.write(name, VITEST_TYPES + text)
}

function setUpJest(draft: Draft, project: Project): void {
  const name = configOf(draft, project) ?? 'package.json'
  const path = [...(name === 'package.json' ? ['jest'] : []), 'setupFilesAfterEnv']
  addToList(draft, name, path, FACTS.jest.entry, ['projects'])
}

function addToYaml(draft: Draft, name: string): void {
  const { entry } = FACTS.mocha
  const document = parseDocument(draft.read(name) ?? '')
  if (document.errors.length > 0 || isSeq(document.contents) || isScalar(document.contents))
    throw new UnsafeEdit(`${name} is not a valid mapping in YAML`)
  const list = document.get('require')
  if (isSeq(list) ? list.toJSON().includes(entry) : list === entry) return
  if (isSeq(list)) list.items.unshift(document.createNode(entry))
  else document.set('require', list ? [entry, list] : [entry])
  draft.write(name, document.toString({ lineWidth: 0, flowCollectionPadding: false }))
}

function setUpMocha(draft: Draft, project: Project): void {
  const { entry, inScript } = FACTS.mocha
  const { scripts, script = '' } = project
  const command = scripts[script] ?? ''
  if (command.includes(entry)) return
  // Mocha loads what the command names before what its config names, and llmh must come first.
  if (/\s(?:-r|--require)[= ]/.test(command.split(inScript)[1] ?? '')) {
    const changed = command.replace(inScript, `$& --require ${entry}`)
    return draft.edit('package.json', (source) => withString(source, ['scripts', script], changed))
  }
  const name = configOf(draft, project)
  if (name !== undefined)
    return /\.ya?ml$/.test(name) ? addToYaml(draft, name) : addToList(draft, name, ['require'], entry)
  if ('mocha' in project.manifest) return addToList(draft, 'package.json', ['mocha', 'require'], entry)
  draft.write('.mocharc.json', `{\n  "require": ["${entry}"]\n}\n`)
}

const PRELOAD = '--import llmh/register'

/** Gives each `webServer` that has no llmh yet the flag in its environment, whatever command starts it. */
function preloadServers(source: SourceText): string {
  const given = child(propertyOf(source.config, 'webServer'), 'value')
  const servers = (given?.elements ?? [given]).flatMap((each) => each ?? [])
  const server = servers.find(({ start, end }) => !source.text.slice(start, end).includes('llmh/register'))
  if (server === undefined) return source.text
  if (server.type !== 'ObjectExpression') throw new UnsafeEdit('does not spell out its "webServer"')
  const within = { ...source, config: server }
  const flags = [...stringsAt(within, ['env', 'NODE_OPTIONS']), PRELOAD].join(' ')
  return preloadServers(readSource(withString(within, ['env', 'NODE_OPTIONS'], flags), false))
}

const FROM_PLAYWRIGHT =
  /(?<=\bimport\s[^;'"]*\btest\b[^;'"]*from\s*["']|\btest\b[^;'"]*=\s*require\(["'])@playwright\/test(?=["'])/g

function setUpPlaywright(draft: Draft, project: Project): void {
  const name = configOf(draft, project)
  if (name === undefined)
    throw new UnsafeEdit('there is no playwright.config file. Start one with "npm init playwright"')
  // In a config that llmh cannot edit, its owner may have added the line.
  if (!draft.read(name)?.includes('llmh/register')) draft.edit(name, preloadServers)
  const ignore = ['**/node_modules/**', '**/{dist,build,playwright-report,test-results}/**']
  for (const file of globSync('**/*.{ts,js,mts,mjs,cts,cjs,tsx,jsx}', { cwd: draft.root, ignore }).sort()) {
    const text = draft.read(file) ?? ''
    if (text.includes('@playwright/test'))
      draft.write(file, text.replace(FROM_PLAYWRIGHT, FACTS.playwright.entry))
  }
}

/** A global set-up runs in the runner's main process, where only its own file can load llmh. */
function setUpGlobalSetup(draft: Draft, project: Project): void {
  const name =
    configOf(draft, project) ?? (project.runner === 'jest' ? 'package.json' : draft.find(VITE_CONFIGS))
  const [, path] =
    /^(?!\s*(?:\/\/|\/?\*)).*\bglobalSetup\b["']?\s*:[^"'`\n]*\s*["'`](?:<rootDir>\/)?([^"'`]+)/m.exec(
      (name && draft.read(name)) ?? '',
    ) ?? []
  const file =
    path &&
    draft.find(['', '.ts', '.js', '.mjs'].map((ending) => posix.join(posix.dirname(name!), path) + ending))
  const text = file && draft.read(file)
  if (!text || text.includes('llmh/register')) return
  const line = /^(?:import|export)\b/m.test(text) ? "import 'llmh/register'\n" : "require('llmh/register')\n"
  draft.write(file, text.replace(/^(?:#!.*\n|["']use strict["'];?\n)*/, `$&${line}`))
}

export function setUpRunner(draft: Draft, project: Project): void {
  const { runner } = project
  const setUps = {
    node: setUpNode,
    vitest: setUpVitest,
    jest: setUpJest,
    mocha: setUpMocha,
    playwright: setUpPlaywright,
  }
  setUps[runner](draft, project)
  if (runner !== 'node' && runner !== 'mocha') setUpGlobalSetup(draft, project)
}
