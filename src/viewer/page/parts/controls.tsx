import type { JSX } from 'preact'
import { useRef } from 'preact/hooks'
import { whole } from '../format.ts'
import { useKeys } from '../keys.ts'
import { go, hrefTo, route } from '../route.ts'
import { Icon } from './icon.tsx'

/** The search of a tab (`q`), which `/` reaches, or of one screen in it (`find`). */
export function Search({
  name,
  label,
  onEnter,
}: {
  name: 'q' | 'find'
  label: string
  onEnter?: () => void
}): JSX.Element {
  const input = useRef<HTMLInputElement>(null)
  useKeys(name === 'q' ? { '/': () => input.current?.select() } : {})
  return (
    <label class="search">
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        value={route()[name] ?? ''}
        onInput={({ currentTarget }) => go({ [name]: currentTarget.value }, 'replace')}
        onKeyDown={({ key, currentTarget }) => {
          if (key === 'Enter' || key === 'Escape') currentTarget.blur()
          if (key === 'Enter') onEnter?.()
        }}
      />
    </label>
  )
}

export type Filters<Item> = Record<string, (item: Item) => boolean>

/** The items that pass the filter which the address names. */
export function filtered<Item>(items: Item[], filters: Filters<Item>): Item[] {
  const [, passes] = Object.entries(filters).find(([name]) => name === route().show) ?? []
  return passes ? items.filter(passes) : items
}

export function FilterBar<Item>({ items, filters }: { items: Item[]; filters: Filters<Item> }): JSX.Element {
  const { show = '' } = route()
  const choices = Object.entries(filters).map(([name, passes]) => ({
    name,
    size: items.filter(passes).length,
  }))
  return (
    <nav class="segments" aria-label="Filter">
      {[{ name: '', size: items.length }, ...choices].map(({ name, size }) => (
        <a href={hrefTo({ show: name })} aria-current={name === show}>
          {name || 'all'} <span class="count">{whole(size)}</span>
        </a>
      ))}
    </nav>
  )
}
