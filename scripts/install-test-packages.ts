// Installs test/package.json and every package.json one folder below it, unless already up to date.
import { execSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { globSync } from 'tinyglobby'

const folders = ['test', ...readdirSync('test').map((entry) => join('test', entry))]

for (const folder of folders.filter((each) => existsSync(join(each, 'package-lock.json')))) {
  const lock = readFileSync(join(folder, 'package-lock.json'), 'utf8')
  const stamp = join(folder, 'node_modules', '.installed-lock')
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === lock) continue
  console.log(`Installing the packages of ${folder}`)
  // Install scripts would download binaries from outside the registry, and no test needs them.
  execSync('npm ci --ignore-scripts --no-audit --no-fund --loglevel=error', { cwd: folder, stdio: 'inherit' })
  // Under coverage, each process would copy the source map of every module that it loads into its report.
  for (const path of globSync('node_modules/**/*.{js,cjs,mjs}.map', { cwd: folder, absolute: true }))
    rmSync(path)
  writeFileSync(stamp, lock)
}
