import { resolve } from 'node:path'
import { type Command, Option } from 'commander'
import { type Progress, startProgress } from '../base/terminal/progress.ts'
import { checkOption } from '../base/check-option.ts'
import type { CompareVersionsOptions } from '../drift/compare-versions.ts'
import type { Comparison as DriftComparison } from '../drift/drift-report.ts'
import type { Forms, PublishOptions } from '../reports/publish.ts'
import {
  concurrencyOption,
  databaseFor,
  dbOption,
  distanceOption,
  numberOption,
  thresholdOption,
  timeoutOption,
} from './drift-options.ts'
import { judgeOption, judgingProgress, rubricOption } from './judge-options.ts'

type Flags = CompareVersionsOptions & PublishOptions

async function compare(
  before: string,
  after: string,
  { out = [], json, all, ...flags }: Flags,
): Promise<void> {
  const { compareVersions } = await import('../drift/compare-versions.ts')
  const { settingsFor } = await import('../config/settings.ts')
  const { publish } = await import('../reports/publish.ts')
  const { outlineDrift } = await import('../reports/drift/drift-outline.ts')
  const { toSvg } = await import('../reports/drift/chart.ts')
  const inputs = [resolve(before), resolve(after)]
  for (const path of out)
    checkOption('--out', path, !inputs.includes(resolve(path)), 'another file than the runs compared')
  let progress: Progress | undefined
  const make = async (): Promise<DriftComparison> =>
    compareVersions(before, after, {
      ...flags,
      db: await databaseFor(flags),
      scrub: flags.judge === undefined ? undefined : settingsFor().scrubText,
      onJudged: judgingProgress(),
      onProgress: (_done, total) => (progress ??= startProgress('Measuring', total)).tick(),
    }).finally(() => progress?.end())
  const forms: Forms<DriftComparison> = {
    outline: outlineDrift,
    html: async (report) => (await import('../viewer/drift-view.ts')).driftPage(report),
    pictures: {
      '.png': async (report) => (await import('../reports/drift/png.ts')).toPng(toSvg(report)),
      '.svg': toSvg,
    },
  }
  const report = (await publish(make, forms, { out, json, all }))!
  // A lost shard, a task type whose every call failed, or a judge that broke must not leave CI green.
  const isIncomplete = report.tasks.some(({ prompts }) => prompts === 0) || report.judge?.failures.length
  if (report.hasRegression || isIncomplete) process.exitCode = 1
}

export function addCompareCommand(program: Command): void {
  program
    .command('compare')
    .description('say which task types changed between two runs; exits 1 on a regression')
    .argument('<before>', 'a tag, or an exported .json file')
    .argument('<after>', 'a tag, or an exported .json file')
    .option(
      '--out <file>',
      'also write a .png, .svg, .md, .json or .html report; may be repeated',
      (path: string, earlier?: string[]) => [...(earlier ?? []), path],
    )
    .addOption(thresholdOption())
    .addOption(distanceOption())
    .addOption(
      new Option('--rule <rule>', 'what decides the verdict (default: permutation)').choices([
        'permutation',
        'threshold',
      ]),
    )
    .addOption(numberOption('--alpha <chance>', 'the chance of any false finding (default: 0.05)'))
    .addOption(numberOption('--seed <n>', 'seeds the permutations (default: 1)'))
    .addOption(judgeOption())
    .addOption(rubricOption())
    .option('--judge-all', 'have the judge compare also the prompts that have a check')
    .addOption(concurrencyOption())
    .addOption(timeoutOption())
    .addOption(dbOption())
    .option('--all', 'cut no list short')
    .option('--json', 'print the report as JSON')
    .action(compare)
}
