import { type Command, Option } from 'commander'
import { displayPath } from '../base/files/paths.ts'
import { checkOption } from '../base/check-option.ts'
import type { View } from '../viewer/model.ts'
import { databaseFor, dbOption } from './drift-options.ts'
import { parsePort } from './proxy-options.ts'

interface Flags {
  port: number
  out?: string
  compare?: string[]
  db?: string
}

async function driftOf({ compare, db }: Flags): Promise<View['drift']> {
  if (compare === undefined) return undefined
  checkOption('--compare', compare.join(' '), compare.length === 2, 'two runs, as in --compare before after')
  const { compareVersions } = await import('../drift/compare-versions.ts')
  const { driftView } = await import('../viewer/drift-view.ts')
  const [before = '', after = ''] = compare
  return driftView(await compareVersions(before, after, { db: await databaseFor({ db }) })).drift
}

async function view(ref: string, flags: Flags): Promise<void> {
  const { out, port } = flags
  checkOption('--out', out, out === undefined || /\.html$/i.test(out), 'a name that ends in .html')
  const { currentWorkspace } = await import('../project/workspace.ts')
  const { readProjectView } = await import('../viewer/project-view.ts')
  const settings = currentWorkspace()
  const runs = flags.compare === undefined ? [] : [await databaseFor(flags), ...flags.compare]
  const { stampOf, stampOfFiles } = await import('../viewer/stamp.ts')
  let compared = { drift: await driftOf(flags), stamp: stampOfFiles(runs) }
  async function readView(): Promise<View> {
    if (stampOfFiles(runs) !== compared.stamp)
      compared = { drift: await driftOf(flags), stamp: stampOfFiles(runs) }
    return { ...(await readProjectView(settings, ref)), drift: compared.drift }
  }
  if (out !== undefined) {
    const { writeAtomically } = await import('../base/files/atomic-write.ts')
    const { toHtml } = await import('../viewer/to-html.ts')
    writeAtomically(out, await toHtml(await readView(), settings))
    return console.log(`Wrote ${displayPath(out)}.`)
  }
  const { startViewer } = await import('../viewer/server.ts')
  const viewer = await startViewer(
    settings,
    readView,
    () => stampOf(settings, ref) + stampOfFiles(runs),
    port,
  )
  // Ending between requests leaves no test half accepted.
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => viewer.close())
  console.log(`The viewer is at ${viewer.url}\nCtrl-C stops it.`)
}

export function addViewCommand(program: Command): void {
  program
    .command('view')
    .description('see what changed and the last run in a browser, and accept or reject pending tests')
    .argument('[ref]', 'the git ref to compare the working tree with', 'HEAD')
    .option('--port <number>', 'the port on 127.0.0.1; 0 is any free one', parsePort, 0)
    .addOption(
      new Option('--out <file>', 'write one .html file that works offline, and serve nothing').conflicts(
        'port',
      ),
    )
    .option('--compare <runs...>', 'also show the drift between two runs of llmh run')
    .addOption(dbOption())
    .action(view)
}
