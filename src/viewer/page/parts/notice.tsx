import type { JSX } from 'preact'
import type { Tone } from './badge.tsx'
import { Icon } from './icon.tsx'
import { Text } from './text.tsx'

export function Notice({ tone, text }: { tone: Tone; text: string }): JSX.Element {
  return (
    <div class={`notice ${tone}`} role="note">
      <Icon name={tone} />
      <Text text={text} />
    </div>
  )
}

export function Loading(): JSX.Element {
  return <p class="empty loading">Loading…</p>
}
