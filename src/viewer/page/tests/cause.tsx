import type { JSX } from 'preact'
import type { Conversation, ConversationStep, Edit, Message } from '../../../project/changes/model.ts'
import { NAMES } from '../../model.ts'
import { Media } from '../conversation/media.tsx'
import { whole } from '../format.ts'
import { Badge } from '../parts/badge.tsx'
import { EditView } from '../parts/diff.tsx'
import { Text } from '../parts/text.tsx'
import { useResource } from '../source.ts'
import { type ListedTest, sidesOf } from './entries.ts'
import type { Group, TestsTab } from './groups.ts'
import { type TestLabel, verdictOf } from './verdict.ts'

/** How many of a group's tests behave in each way. */
export function Tally({ group, tab }: { group: Group; tab: TestsTab }): JSX.Element {
  const tally = new Map<string, TestLabel & { size: number }>()
  for (const verdict of group.entries.map((entry) => verdictOf(entry, tab)))
    tally.set(verdict.label, { ...verdict, size: (tally.get(verdict.label)?.size ?? 0) + 1 })
  const pending = group.entries.filter((entry) => entry.pending).length
  return (
    <span class="badges">
      {[...tally.values()].map(({ tone, label, size }) => (
        <Badge tone={tone}>
          {whole(size)} {label}
        </Badge>
      ))}
      {pending > 0 && <Badge tone="pending">{whole(pending)} pending</Badge>}
    </span>
  )
}

export function Command({ label, command }: { label: string; command: string }): JSX.Element {
  return (
    <div class="command">
      <div class="label">{label}</div>
      <Text text={command} code most={Infinity} />
    </div>
  )
}

/** The first attachments that differ in a test's conversation. */
function SwappedMedia({ entry, edit }: { entry: ListedTest; edit: Edit }): JSX.Element {
  const loaded = useResource<Conversation>(NAMES.conversation(sidesOf(entry)))
  const mediaOf = (step?: ConversationStep): Message['media'] =>
    step?.messages.flatMap(({ media = [] }) => media)
  const sides = (loaded && 'value' in loaded ? loaded.value.rows : [])
    .map(({ before, after }) => [mediaOf(before), mediaOf(after)])
    .find(([before, after]) => JSON.stringify(before) !== JSON.stringify(after))
  if (sides === undefined) return <EditView edit={edit} />
  return (
    <div class="sides">
      {(['before', 'after'] as const).map((side, at) => (
        <div class={`side ${side}`} role="group" aria-label={side}>
          <Media media={sides[at]} />
        </div>
      ))}
    </div>
  )
}

export function CauseDetails({ group: { cause, error, entries } }: { group: Group }): JSX.Element | null {
  if (error !== undefined)
    return error.includes('\n') ? (
      <div class="body">
        <Text text={error} />
      </div>
    ) : null
  if (!cause?.edit && !cause?.command) return null
  const [entry] = cause.edit?.isMedia && !cause.command ? entries : []
  return (
    <div class="body">
      {cause.edit &&
        (entry ? <SwappedMedia entry={entry} edit={cause.edit} /> : <EditView edit={cause.edit} />)}
      {cause.advice && <Text text={cause.advice} />}
      {cause.command && <Command label="To mend these tests" command={cause.command} />}
    </div>
  )
}
