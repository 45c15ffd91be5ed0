import type { JSX } from 'preact'
import { UNEXPLAINED } from '../../../project/last-run/model.ts'
import { checkSummary } from '../checks/summary.ts'
import { Badge } from '../parts/badge.tsx'
import { ChangeList } from '../parts/changes.tsx'
import { EditView } from '../parts/diff.tsx'
import { Icon } from '../parts/icon.tsx'
import { Line, Message } from '../parts/text.tsx'
import { hrefTo, NO_TEST } from '../route.ts'
import type { ListedTest } from './entries.ts'
import type { Group, TestsTab } from './groups.ts'
import { verdictOf } from './verdict.ts'

/** `said` is an error that stands above it already. */
export function findingsOf(run: ListedTest['run'], said = ''): string[] {
  if (run === undefined) return []
  const findings = [
    ...run.errors,
    ...(run.failure !== undefined && run.checks.every(({ pass }) => pass) ? [run.failure] : []),
    ...[...(run.comparisons ?? []), ...(run.rankings ?? [])].map(({ summary }) => summary.split('\n', 1)[0]!),
    ...run.checks.flatMap(checkSummary),
  ]
  const isUnexplained = run.outcome === 'failed' && findings.length + run.causes.length === 0
  return isUnexplained ? [UNEXPLAINED] : findings.filter((each) => !said || !each.startsWith(said))
}

/** A test in a list, with the worst of what went otherwise. */
export function TestCard({
  entry,
  group,
  tab,
}: {
  entry: ListedTest
  group: Group
  tab: TestsTab
}): JSX.Element {
  const { id, title, file, change, run, goldens, pending } = entry
  const { tone, label } = verdictOf(entry, tab)
  const changes = tab === 'changes' ? (change?.changes ?? []) : []
  const edit =
    tab === 'changes' && changes.length === 0 && goldens[0]?.status === 'changed'
      ? goldens[0].edits[0]
      : undefined
  const lines = tab === 'run' ? findingsOf(run, group.error && group.title).slice(0, 4) : []
  return (
    <article class="card">
      <header>
        <Icon name={tone} />
        <a class="title" href={hrefTo({ ...NO_TEST, group: group.id, test: id })}>
          <Line text={title} />
        </a>
        {file && <Line text={file} class="muted wide-only" />}
        <span class="badges">
          <Badge tone={tone}>{label}</Badge>
          {tab === 'changes' && pending?.failure && <Badge tone="bad">test failed</Badge>}
          {pending && <Badge tone="pending">pending</Badge>}
        </span>
      </header>
      {(changes[0] ?? edit ?? lines[0]) && (
        <div class="body">
          <ChangeList changes={changes} most={3} />
          {edit && <EditView edit={edit} />}
          {lines.map((line) => (
            <Message text={line.slice(0, 600)} />
          ))}
        </div>
      )}
    </article>
  )
}
