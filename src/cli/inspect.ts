import type { Command } from 'commander'
import { checkChoice, checkOption } from '../base/check-option.ts'
import { databaseFor, dbOption, numberOption } from './drift-options.ts'

interface Flags {
  type?: string
  truncate?: number
  db?: string
  json?: boolean
}

async function inspect(name: string, { type, truncate = 300, json, db }: Flags): Promise<void> {
  const { loadRun } = await import('../drift/store/load-run.ts')
  const { formatAnswers } = await import('../reports/drift/runs.ts')
  checkOption(
    '--truncate',
    truncate,
    Number.isInteger(truncate) && truncate >= 0,
    'a whole number, 0 or more',
  )
  const run = await loadRun(name, await databaseFor({ db }))
  if (type !== undefined)
    checkChoice('--type', type, [...new Set(run.answers.map(({ taskType }) => taskType))])
  const answers = run.answers.filter(({ taskType }) => taskType === (type ?? taskType))
  console.log(
    json ? JSON.stringify({ ...run, answers }, null, 2) : formatAnswers(answers, truncate || Infinity),
  )
}

export function addInspectCommand(program: Command): void {
  program
    .command('inspect')
    .description("print a run's prompts and answers")
    .argument('<run>', 'a tag, or an exported .json file')
    .option('--type <task type>', 'only this task type')
    .addOption(numberOption('--truncate <n>', 'characters shown of each text, 0 for all (default: 300)'))
    .addOption(dbOption())
    .option('--json', 'print them whole, as JSON')
    .action(inspect)
}
