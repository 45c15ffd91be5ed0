import type { JSX } from 'preact'
import type { Tone } from './badge.tsx'
import { Icon } from './icon.tsx'
import { Message } from './text.tsx'

export function Notice({ tone, text }: { tone: Tone; text: string }): JSX.Element {
  return (
    <div class={`notice ${tone}`} role="note">
      <Icon name={tone} />
      <Message text={text} />
    </div>
  )
}

export function Loading(): JSX.Element {
  return <p class="empty loading">Loading…</p>
}

/** For an address whose test or cause is no longer listed. */
export function Gone(): JSX.Element {
  return (
    <Notice
      tone="info"
      text="What this address showed is no longer here: it has been accepted or rejected, or its files have changed."
    />
  )
}
