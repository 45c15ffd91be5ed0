import type { ComponentChildren, JSX } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { whole } from '../format.ts'
import { useKeys } from '../keys.ts'
import { go, hrefTo, NO_TEST, type PageRoute, route } from '../route.ts'
import { Badge, type Tone } from './badge.tsx'
import { Boundary } from './boundary.tsx'
import { Search } from './controls.tsx'
import { Icon } from './icon.tsx'
import { Line } from './text.tsx'
import { VirtualList } from './virtual-list.tsx'

/** A line of the list: a heading with its `size`, or a test with its `tone`. */
export interface ListItem {
  to: Pick<PageRoute, 'group' | 'test'>
  title: string
  size?: number
  tone?: Tone
  label?: string
  isPending?: boolean
}

function PlaceLink({ place, isCurrent }: { place: ListItem; isCurrent: boolean }): JSX.Element {
  const { to, title, size, tone, label, isPending } = place
  return (
    <a class={tone ? 'place' : 'place heading'} href={hrefTo({ ...NO_TEST, ...to })} aria-current={isCurrent}>
      {tone && <Icon name={tone} />}
      <Line text={title} />
      {label && (
        <span class={tone === 'quiet' || tone === 'good' ? 'unseen' : `verdict ${tone}`}>{label}</span>
      )}
      {isPending && <Badge tone="pending">pending</Badge>}
      {size !== undefined && <span class="count">{whole(size)}</span>}
    </a>
  )
}

interface Props {
  places: ListItem[]
  label: string
  isChosen: boolean
  children: ComponentChildren
}

/** A list beside the screen of its chosen line. A narrow window shows the list in place of the summary, on demand. */
export function Split({ places, label, isChosen, children }: Props): JSX.Element {
  const { group, test, q, part } = route()
  const at = places.findIndex(({ to }) => to.test === test && (to.group === group || (test && !group)))
  const step = (by: number) => () => {
    if (at + by < places.length) go({ ...NO_TEST, ...places[at + by]?.to })
  }
  useKeys({ j: step(1), k: step(-1), Escape: () => go({ ...NO_TEST, q: isChosen ? q : '' }) })
  const openFirst = (): void => {
    const first = places.find(({ to }) => to.test !== undefined)
    if (q && first) go({ ...NO_TEST, ...first.to })
    takeKeys()
  }
  const screen = useRef<HTMLElement>(null)
  // The arrow keys scroll whatever has the focus.
  const takeKeys = (): void =>
    screen.current?.querySelector<HTMLElement>('.pane')?.focus({ preventScroll: true })
  useLayoutEffect(() => {
    if (!(document.activeElement instanceof HTMLInputElement)) takeKeys()
  }, [group, test, part, isChosen])
  const isListing = !isChosen && Boolean(q ?? part)
  return (
    <div class={`split ${isChosen ? 'chosen' : isListing ? 'listing' : ''}`}>
      <aside>
        <div class="finder">
          <Search name="q" label={label} onEnter={openFirst} />
          <a class="button narrow-only" href={hrefTo({ part: isListing ? '' : 'list', q: '' })}>
            {isListing ? 'Summary' : 'All tests'}
          </a>
        </div>
        <a class="place heading wide-only" href={hrefTo(NO_TEST)} aria-current={!isChosen}>
          Summary
        </a>
        <VirtualList
          label="Tests"
          items={places}
          keyOf={({ to }) => `${to.group} ${to.test}`}
          rowHeight={32}
          reveal={at}
          render={(place) => <PlaceLink place={place} isCurrent={place === places[at]} />}
          empty={q ? 'Nothing fits the search.' : undefined}
        />
      </aside>
      <section class="screen" ref={screen}>
        {isChosen && (
          <a class="back narrow-only" href={hrefTo({ ...NO_TEST, part: 'list' })}>
            <Icon name="back" /> All tests
          </a>
        )}
        <Boundary key={`${group} ${test}`}>{children}</Boundary>
      </section>
    </div>
  )
}
