import type { ComponentChildren, JSX } from 'preact'

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'quiet'

export function Badge({
  tone,
  children,
}: {
  tone: Tone | 'pending'
  children: ComponentChildren
}): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>
}
