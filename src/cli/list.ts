import type { Command } from 'commander'

export function addListCommand(program: Command): void {
  program
    .command('list')
    .description(
      'list the cassettes with their calls, models, age, size and tokens, and the cost that replay saves',
    )
    .argument('[filters...]', 'only cassettes whose path holds one of these')
    .option('--json', 'print the list as JSON')
    .addHelpText('after', "\nAt a workspace's root, it lists every package.")
    .action(async (filters: string[], options: { json?: boolean }) => {
      const { list } = await import('./list-cassettes.ts')
      await list(filters, options)
    })
}
