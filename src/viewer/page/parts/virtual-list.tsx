import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from '@tanstack/virtual-core'
import type { ComponentChildren, JSX } from 'preact'
import { useCallback, useLayoutEffect, useMemo, useReducer, useRef, useState } from 'preact/hooks'

interface Props<Item> {
  items: Item[]
  keyOf: (item: Item) => string
  render: (item: Item) => ComponentChildren
  /** A guess in pixels. Each row is measured when it is shown. */
  rowHeight: number
  /** The index of a row to keep in sight. */
  reveal?: number
  /** Stays above the rows while they scroll. */
  columns?: ComponentChildren
  empty?: string
  label: string
  /** Scrolls away with the rows. */
  children?: ComponentChildren
}

/** A scrolling pane that holds only the rows near the window, so its cost does not grow with the list. */
export function VirtualList<Item>(props: Props<Item>): JSX.Element {
  const { items, keyOf, render, rowHeight, reveal = -1, columns, empty, label, children } = props
  const [pane, head, body] = [
    useRef<HTMLDivElement>(null),
    useRef<HTMLDivElement>(null),
    useRef<HTMLDivElement>(null),
  ]
  const [scrollMargin, setScrollMargin] = useState(0)
  const [, redraw] = useReducer<number, void>((times) => times + 1, 0)
  const options = {
    count: items.length,
    getScrollElement: () => pane.current,
    getItemKey: useCallback((index: number) => (index in items ? keyOf(items[index]!) : index), [items]),
    estimateSize: () => rowHeight,
    overscan: Math.ceil(600 / rowHeight),
    scrollMargin,
    scrollPaddingStart: columns ? 60 : 0,
    scrollToFn: elementScroll,
    observeElementRect,
    observeElementOffset,
    onChange: () => redraw(),
  }
  const list = useMemo(() => new Virtualizer<HTMLDivElement, HTMLDivElement>(options), [])
  list.setOptions(options)
  useLayoutEffect(() => list._didMount(), [])
  useLayoutEffect(() => list._willUpdate())
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setScrollMargin(body.current?.offsetTop ?? 0))
    observer.observe(head.current!)
    return () => observer.disconnect()
  }, [])
  useLayoutEffect(() => {
    if (reveal >= 0) list.scrollToIndex(reveal)
  }, [reveal, scrollMargin > 0])

  return (
    <div ref={pane} class="pane" role="region" aria-label={label} tabIndex={0}>
      <div ref={head} class="head">
        {children}
      </div>
      {items.length > 0 ? columns : empty && <p class="empty">{empty}</p>}
      <div ref={body} class="rows" role="list" style={{ height: `${list.getTotalSize()}px` }}>
        {list.getVirtualItems().map(({ key, index, start }) => (
          <div
            key={key}
            ref={list.measureElement}
            role="listitem"
            aria-posinset={index + 1}
            aria-setsize={items.length}
            data-index={index}
            style={{ top: `${start - scrollMargin}px` }}
          >
            {render(items[index]!)}
          </div>
        ))}
      </div>
    </div>
  )
}
