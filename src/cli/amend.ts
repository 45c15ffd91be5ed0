import type { Command } from 'commander'
import type { AmendOptions } from './amend-session.ts'

export function addAmendCommand(program: Command): void {
  program
    .command('amend')
    .description("accept the last run's changed requests and keep their recorded replies, cause by cause")
    .argument('[filters...]', 'only causes whose summary holds one of these')
    .option('--accept', 'accept without asking')
    .addHelpText(
      'after',
      '\nIt is for changes that cannot alter an answer. Without a terminal or --accept it only shows them.\nIt exits 1 while any miss stays.',
    )
    .action(async (filters: string[], options: AmendOptions) => {
      const { amend } = await import('./amend-session.ts')
      await amend(filters, options)
    })
}
