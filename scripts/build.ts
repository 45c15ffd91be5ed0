// Bundles src/ into dist/. What a replay needs (such as msw) is a development dependency and is bundled,
// because every test file pays for loading it. Runtime dependencies stay outside and load on demand.
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { build, type BuildOptions } from 'rolldown'
import { buildViewer } from './build-viewer.ts'

const manifest = JSON.parse(readFileSync('package.json', 'utf8')) as Record<string, object | undefined>
const outside = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies })

function licenceOf(folder: string): string {
  const { name, version, license, author } = JSON.parse(
    readFileSync(join(folder, 'package.json'), 'utf8'),
  ) as Record<string, string>
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry))
  // Some state their licence only in package.json.
  if (file === undefined && (license === 'MIT' || license === 'Apache-2.0'))
    return `${name} ${version}\n\n${license} licence, at https://spdx.org/licenses/${license}${author ? `, by ${author}` : ''}\n`
  if (file === undefined) throw new Error(`${name} is bundled, but has no licence file to ship.`)
  return `${name} ${version}\n\n${readFileSync(join(folder, file), 'utf8').trim()}\n`
}

/** Gives the paths of the modules that it has put into dist/. */
async function bundle(
  entries: string[],
  output: BuildOptions['output'],
  more?: BuildOptions,
): Promise<string[]> {
  const result = await build({
    input: entries.map((name) => `src/${name}.ts`),
    platform: 'node',
    resolve: { mainFields: ['module', 'main'] },
    // msw would bring graphql along for handlers that llmh does not use.
    external: (id) => [...outside, 'graphql'].some((name) => id === name || id.startsWith(`${name}/`)),
    ...more,
    output: { dir: 'dist', comments: false, ...output },
  })
  return result.output.flatMap((file) => (file.type === 'chunk' ? file.moduleIds : []))
}

rmSync('dist', { recursive: true, force: true })

// Node's own, also where its flags or a test's environment have taken the globals away.
const fetchClasses = ['FormData', 'Headers', 'Request', 'Response'].map(
  (name): [string, [string, string]] => [name, [resolve('src/network/fetch/fetch-classes.ts'), name]],
)
const options = { transform: { inject: Object.fromEntries(fetchClasses) } }

// The command and the reporter have processes of their own, and need other parts of llmh than a test does.
const modules: string[] = []
for (const entries of [
  ['register', 'index', 'msw', 'adapters', 'child', 'proxy-thread'],
  ['cli'],
  ['reporter'],
])
  modules.push(
    ...(await bundle(
      entries,
      { sourcemap: 'hidden', chunkFileNames: `${entries[0]}/[name]-[hash].js` },
      options,
    )),
  )

chmodSync('dist/cli.js', 0o755)

// These run in a test runner's sandbox. They hold none of llmh, and load it from outside. Jest takes only CommonJS.
for (const name of ['jest', 'vitest', 'mocha', 'playwright']) await bundle([name], {})
for (const name of ['require', 'require-msw', 'jest', 'mocha', 'playwright', 'child-preload'])
  await bundle([name], { format: 'cjs', entryFileNames: '[name].cjs' })

// The chart needs two of this package's 22 fonts.
const FONTS = 'node_modules/dejavu-fonts-ttf'
for (const name of ['DejaVuSans.ttf', 'DejaVuSans-Bold.ttf'])
  cpSync(join(FONTS, 'ttf', name), join('dist/fonts', name))

const packages = [...modules, ...(await buildViewer())].flatMap(
  (path) => /node_modules\/(?:.*node_modules\/)?(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
)

writeFileSync(
  'dist/THIRD-PARTY-LICENSES.txt',
  [...new Set([...packages, FONTS])].sort().map(licenceOf).join('\n---\n\n'),
)
