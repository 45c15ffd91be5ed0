import type { Command } from 'commander'
import { writeAtomically } from '../base/files/atomic-write.ts'
import { displayPath } from '../base/files/paths.ts'
import { counted } from '../base/terminal/printable.ts'
import { checkOption } from '../base/check-option.ts'
import { isRunFile } from '../drift/store/run.ts'
import { databaseFor, dbOption } from './drift-options.ts'

export function addExportCommand(program: Command): void {
  program
    .command('export')
    .description('write a run as a JSON file to commit, compare with, or merge')
    .argument('<tag>', 'the run')
    .option('--out <file>', 'a name that ends in .json (default: standard output)')
    .addOption(dbOption())
    .action(async (tag: string, { out, db }: { out?: string; db?: string }) => {
      const { loadRun } = await import('../drift/store/load-run.ts')
      const { formatRunFile } = await import('../drift/store/run-file.ts')
      checkOption('--out', out, out === undefined || isRunFile(out), 'a name that ends in .json')
      const run = await loadRun(tag, await databaseFor({ db }))
      if (out === undefined) return console.log(formatRunFile(run).trimEnd())
      writeAtomically(out, formatRunFile(run))
      console.log(`Wrote ${counted(run.answers.length, 'answer')} to ${displayPath(out)}.`)
    })
}
