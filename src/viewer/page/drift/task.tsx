import type { JSX } from 'preact'
import type { JudgedTask } from '../../../drift/pairwise/pairwise-report.ts'
import type { TaskView } from '../../model.ts'
import { Badge, type Tone } from '../parts/badge.tsx'
import { Line } from '../parts/text.tsx'
import { hrefTo, route } from '../route.ts'
import { Effects, type reachOf } from './effects.tsx'
import { WinRate } from './judged.tsx'

const TONES: Record<TaskView['tone'], Tone> = {
  regression: 'bad',
  changed: 'info',
  unconfirmed: 'warn',
  quiet: 'quiet',
}

interface Props {
  task: TaskView
  reach: ReturnType<typeof reachOf>
  judged?: JudgedTask
}

/** A task type's verdict and effects. Its name narrows the answers below to it. */
export function Task({ task, reach, judged }: Props): JSX.Element {
  const { taskType, tone, verdictText, cells, effects, remarks } = task
  const isOpen = route().open === taskType
  return (
    <article class={isOpen ? 'card open' : 'card'}>
      <header>
        <a class="title" href={hrefTo({ open: isOpen ? '' : taskType })} aria-current={isOpen}>
          <Line text={taskType} />
        </a>
        <span class="cells">
          {cells.map(([name, value]) => (
            <span>
              {name} <b>{value}</b>
            </span>
          ))}
        </span>
        <span class="badges">
          {judged?.verdict === 'worse' && <Badge tone="bad">regression, by the judge</Badge>}
          <Badge tone={TONES[tone]}>{verdictText}</Badge>
        </span>
      </header>
      <div class="rates">
        <Effects effects={effects} reach={reach} />
        <WinRate task={judged} />
        {remarks.map((remark) => (
          <p class="muted">{remark}</p>
        ))}
      </div>
    </article>
  )
}
