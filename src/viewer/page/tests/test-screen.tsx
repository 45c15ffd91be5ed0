import type { JSX } from 'preact'
import { printable } from '../../../base/terminal/printable.ts'
import { Checks } from '../checks/checks.tsx'
import { partsOf } from '../checks/parts.tsx'
import { ConversationView } from '../conversation/conversation.tsx'
import { count } from '../format.ts'
import { Badge } from '../parts/badge.tsx'
import { ChangeList, OtherRuns } from '../parts/changes.tsx'
import { Figures, usageFigures } from '../parts/figures.tsx'
import { Notice } from '../parts/notice.tsx'
import { Line } from '../parts/text.tsx'
import { hrefTo, NO_PART, NO_TEST, route } from '../route.ts'
import { CauseDetails } from './cause.tsx'
import { type ListedTest, sidesOf } from './entries.ts'
import type { Group, TestsTab } from './groups.ts'
import { ReviewButtons } from './review.tsx'
import { verdictOf } from './verdict.ts'

interface Props {
  entry: ListedTest
  tab: TestsTab
  groups: Group[]
  onDecided: () => void
}

function Titles({ entry, tab, onDecided }: Props): JSX.Element {
  const { title, file, change, pending } = entry
  const { tone, label } = verdictOf(entry, tab)
  return (
    <div class="titles">
      <div>
        <h1>{printable(title)}</h1>
        <span class="badges">
          <Badge tone={tone}>{label}</Badge>
          {pending && <Badge tone="pending">{count(pending.files.length, 'file')} pending</Badge>}
          {Boolean(change?.amended) && <Badge tone="warn">{count(change!.amended, 'call')} amended</Badge>}
          {file && <Line text={file} class="muted" />}
          {change?.renamedFrom && <Line text={`was “${change.renamedFrom}”`} class="muted" />}
        </span>
      </div>
      <ReviewButtons
        tests={pending ? [pending] : []}
        isDamaged={entry.unread !== undefined}
        onDone={onDecided}
      />
    </div>
  )
}

function Findings({ entry, tab, groups }: Props): JSX.Element {
  const { change, run, pending } = entry
  const causes = tab === 'run' ? groups.filter(({ cause, entries }) => cause && entries.includes(entry)) : []
  const made = run && [run.replayed, run.live].filter(({ calls }) => calls > 0)
  return (
    <>
      {change ? (
        <Figures figures={usageFigures(change.usage.before, change.usage.after)} />
      ) : (
        made?.map((usage) => (
          <Figures
            figures={usageFigures(undefined, usage, usage === run?.live ? 'Calls made' : 'Calls replayed')}
          />
        ))
      )}
      {run?.failure !== undefined &&
        pending?.failure === undefined &&
        run.checks.every(({ pass }) => pass) && <Notice tone="bad" text={run.failure} />}
      {run?.errors.map((error) => (
        <Notice tone="bad" text={error} />
      ))}
      {causes.map((group) => (
        <article class="card">
          <header>
            <Badge tone="bad">miss</Badge>
            <a class="title" href={hrefTo({ ...NO_TEST, group: group.id })}>
              <Line text={group.title} />
            </a>
          </header>
          <CauseDetails group={group} />
        </article>
      ))}
      <ChangeList changes={change?.changes ?? []} />
      <OtherRuns
        label={`${count(change?.samples?.length ?? 0, 'sample')} from before the change`}
        runs={change?.samples ?? []}
      />
      <Checks entry={entry} />
    </>
  )
}

/** One test: its conversation and checks, and a screen for each data set that it ran. */
export function TestScreen(props: Props): JSX.Element {
  const { entry, tab } = props
  const { pending, change } = entry
  const parts = partsOf(entry.run)
  const { part = tab === 'run' ? parts[0]?.id : undefined } = route()
  const current = parts.find(({ id }) => id === part)
  const head = (
    <>
      <Titles {...props} />
      {pending?.failure !== undefined && (
        <Notice
          tone="bad"
          text={`The test failed with these replies, and accepting them does not mend that:\n${pending.failure}`}
        />
      )}
      {entry.unread !== undefined && (
        <Notice tone="bad" text={`It cannot be accepted. Reject it, and record again.\n${entry.unread}`} />
      )}
      {pending?.isUnfinished && (
        <Notice tone="warn" text="This run of the test did not finish, so its later calls may be missing." />
      )}
      {pending &&
        [change, ...entry.goldens, ...entry.baselines].some(
          (each) => each?.before && !each.before.commit,
        ) && (
          <Notice
            tone="info"
            text="This is compared with the present files, which Accept replaces. They are not committed."
          />
        )}
      {parts.length > 0 && (
        <nav class="tabs" aria-label="Screens of this test">
          {[...parts, { id: 'calls', label: 'Calls and checks' }].map(({ id, label }) => (
            <a href={hrefTo({ ...NO_PART, part: id })} aria-current={id === (current?.id ?? 'calls')}>
              {printable(label)}
            </a>
          ))}
        </nav>
      )}
    </>
  )
  return (
    current?.render(head) ?? (
      <ConversationView sides={sidesOf(entry)}>
        {head}
        <Findings {...props} />
      </ConversationView>
    )
  )
}
