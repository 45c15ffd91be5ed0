import type { Command } from 'commander'
import type { ImportOptions } from './import-files.ts'

export function addImportCommand(program: Command): void {
  program
    .command('import')
    .description('convert and scrub cassettes of vcrpy, Ruby VCR, Polly (HAR) and nock.back')
    .argument('<paths...>', 'files, or folders of them')
    .option(
      '--name <name>',
      "the cassette's name, or for several files their folder (default: the file's name)",
    )
    .option('--force', 'replace cassettes that exist')
    .option('--json', 'print the result as JSON')
    .addHelpText(
      'after',
      '\nCalls that are not LLM traffic are left out. If any file is bad, nothing is written.\nThen run your tests once with LLMH_UPDATE=1, and each takes its own calls.',
    )
    .action(async (paths: string[], options: ImportOptions) => {
      const { importFiles } = await import('./import-files.ts')
      importFiles(paths, options)
    })
}
