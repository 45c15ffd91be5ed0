// A throwaway project with the built llmh and the real clients installed, run in real child processes.
import { spawn } from 'node:child_process'
import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, relative, sep } from 'node:path'
import { fileURLToPath } from 'node:url'

export const repository = fileURLToPath(new URL('../..', import.meta.url))
export const nodeMajor = Number(process.versions.node.split('.')[0])

let sandbox

/** One folder for all projects of this process, with the `node_modules` that they share. */
export function sandboxFolder() {
  if (sandbox) return sandbox
  sandbox = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'llmh-')))
  process.on('exit', () => fs.rmSync(sandbox, { recursive: true, force: true }))
  const packages = { llmh: repository, tsx: join(repository, 'node_modules/tsx') }
  for (const set of nodeMajor >= 22 ? ['test', 'test/newest'] : ['test'])
    Object.assign(packages, packagesOf(set))
  for (const [name, target] of Object.entries(packages)) link(target, join(sandbox, 'node_modules', name))
  for (const [name, target] of Object.entries(packagesOf('test/frameworks')))
    link(target, join(sandbox, 'frameworks/node_modules', name))
  return sandbox
}

export function packagesOf(set) {
  const { devDependencies } = JSON.parse(fs.readFileSync(join(repository, set, 'package.json'), 'utf8'))
  return Object.fromEntries(
    Object.keys(devDependencies).map((name) => [name, join(repository, set, 'node_modules', name)]),
  )
}

/** A project that also has the packages of test/frameworks. */
export function createFrameworkProject(files, env) {
  return createProject(files, env, fs.mkdtempSync(join(sandboxFolder(), 'frameworks/project-')))
}

export function link(target, path) {
  fs.mkdirSync(dirname(path), { recursive: true })
  fs.symlinkSync(target, path, 'junction')
}

/** Children get no keys, no CI flag and no proxy from the machine that runs the tests. */
function cleanEnvironment(home) {
  const { PATH, SystemRoot, NODE_V8_COVERAGE, NODE_COMPILE_CACHE } = process.env
  return {
    PATH,
    SystemRoot,
    NODE_V8_COVERAGE,
    NODE_COMPILE_CACHE,
    HOME: home,
    NO_COLOR: '1',
    AWS_EC2_METADATA_DISABLED: 'true',
    METADATA_SERVER_DETECTION: 'none',
  }
}

/** `files` maps paths to contents. `env` goes to every child; an `undefined` value unsets a variable. */
export function createProject(files = {}, env = {}, dir = fs.mkdtempSync(join(sandboxFolder(), 'project-'))) {
  const project = {
    dir,
    path: (name) => join(dir, name),
    exists: (name) => fs.existsSync(join(dir, name)),
    read: (name) => fs.readFileSync(join(dir, name), 'utf8'),
    remove: (name) => fs.rmSync(join(dir, name), { recursive: true }),
    write(name, content) {
      fs.mkdirSync(dirname(join(dir, name)), { recursive: true })
      fs.writeFileSync(join(dir, name), content)
    },
    /** Replaces text that must be there. */
    edit(name, from, to) {
      const text = project.read(name)
      if (text.replace(from, to) === text) throw new Error(`${name} does not hold ${from}`)
      project.write(name, text.replace(from, to))
    },
    /** The files below a folder, sorted, as paths from the project. */
    list(folder = '.') {
      if (!project.exists(folder)) return []
      return fs
        .readdirSync(join(dir, folder), { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => relative(dir, join(entry.parentPath, entry.name)).replaceAll(sep, '/'))
        .sort((a, b) => (a < b ? -1 : 1))
    },
    /** Starts `node`. `child.done` gives `{ code, signal, stdout, stderr, output }`. */
    start(args, moreEnv = {}) {
      const child = spawn(process.execPath, args, {
        cwd: dir,
        env: { ...cleanEnvironment(dir), ...env, ...moreEnv },
        timeout: 120_000,
        killSignal: 'SIGKILL',
      })
      const seen = { stdout: '', stderr: '', output: '' }
      for (const name of ['stdout', 'stderr']) {
        child[name].setEncoding('utf8').on('data', (text) => {
          seen[name] += text
          seen.output += text
        })
      }
      const done = new Promise((resolve) =>
        child.on('close', (code, signal) => resolve({ code, signal, ...seen })),
      )
      return Object.assign(child, { done, seen })
    },
    node: (args, moreEnv) => project.start(args, moreEnv).done,
    /** `node --test --import llmh/register`. */
    test: (moreEnv = {}, args = []) =>
      project.node(['--test', '--test-reporter=spec', '--import', 'llmh/register', ...args], moreEnv),
    cli: (args, moreEnv) => project.node([join(repository, 'dist/cli.js'), ...args], moreEnv),
  }
  for (const [name, content] of Object.entries({ 'package.json': '{ "type": "module" }', ...files })) {
    project.write(name, content)
  }
  return project
}

/** Asserts a child's exit code, and shows all that it printed if the code is another. */
export function expectExit(result, code) {
  if (result.code !== code) {
    throw new Error(`Expected exit code ${code}, got ${result.code ?? result.signal}:\n${result.output}`)
  }
  return result
}
