import type { Command } from 'commander'
import { displayPath } from '../base/files/display-path.ts'
import { counted, printable } from '../base/terminal/printable.ts'
import type { Findings, Unused } from '../project/upkeep/find-unused.ts'

interface Flags {
  delete?: boolean
  json?: boolean
}

function describeUnused({ path, calls, reason }: Unused): string {
  const part = calls === undefined ? '' : `, call${calls.length > 1 ? 's' : ''} ${calls.join(', ')}`
  return `  ${displayPath(path)}${part}: ${calls?.length === 1 ? reason.replace(/them$/, 'it') : reason}`
}

function describe({ unused, undecided, named }: Findings, deleted: boolean): string {
  const none = undecided.length > 0 ? 'Nothing is known to be unused.' : 'Nothing is unused.'
  const blocks = [
    unused.length === 0 ? [none] : [deleted ? 'Deleted:' : 'Unused:', ...unused.map(describeUnused)],
    undecided.length > 0 && [
      'Kept, until a passing run of the whole test file can tell:',
      ...undecided.map(({ testFile, reason }) => `  ${displayPath(testFile)}: ${reason}`),
    ],
    named > 0 && [`Kept, since any code may ask for them: ${counted(named, 'named file')}.`],
    unused.length > 0 &&
      !deleted && [
        'Delete what is unused with "npx llmh prune --delete". Move the files of a renamed test with "npx llmh mv".',
      ],
  ]
  return printable(blocks.flatMap((block) => (block ? block.join('\n') : [])).join('\n\n'))
}

async function run({ delete: deleted = false, json }: Flags): Promise<void> {
  const { currentWorkspace, projectsOf } = await import('../project/workspace.ts')
  const { planPrune, prune } = await import('../project/upkeep/prune.ts')
  const plans = projectsOf(currentWorkspace()).map((settings) => ({ settings, ...planPrune(settings) }))
  if (deleted) for (const { unused, settings } of plans) prune(unused, settings)
  const findings: Findings = {
    unused: plans.flatMap(({ unused }) => unused),
    undecided: plans.flatMap(({ undecided }) => undecided),
    named: plans.reduce((sum, { named }) => sum + named, 0),
  }
  if (!json) return console.log(describe(findings, deleted))
  const showPaths = (key: string, value: unknown): unknown =>
    key === 'path' || key === 'testFile' ? displayPath(value as string) : value
  console.log(JSON.stringify({ deleted, ...findings }, showPaths, 2))
}

export function addPruneCommand(program: Command): void {
  program
    .command('prune')
    .description('list the cassettes, calls, goldens and blobs that the last run of the tests did not use')
    .option('--delete', 'delete them')
    .option('--json', 'print the list as JSON')
    .addHelpText(
      'after',
      '\nRun the tests first. The files of filtered, skipped, failed and changed tests are kept.',
    )
    .action(run)
}
