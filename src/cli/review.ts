import { type Command, Option } from 'commander'
import type { ReviewOptions } from './review-session.ts'

export function addReviewCommand(program: Command): void {
  program
    .command('review')
    .description('show pending cassettes, goldens and baselines, and accept or reject them test by test')
    .argument('[filters...]', 'only tests whose title or file path holds one of these')
    .addOption(new Option('--accept', 'accept without asking').conflicts('reject'))
    .option('--reject', 'reject without asking')
    .addOption(new Option('--undo', 'take back the last accept or reject').conflicts(['accept', 'reject']))
    .option('--json', 'print the list as JSON, and ask nothing')
    .addHelpText(
      'after',
      '\nWithout a terminal or a decision it only shows them. It exits 1 while any stay pending.\nA test that passed while recording is not pending: "llmh diff" shows what it changed.',
    )
    .action(async (filters: string[], options: ReviewOptions) => {
      const { review } = await import('./review-session.ts')
      await review(filters, options)
    })
}
