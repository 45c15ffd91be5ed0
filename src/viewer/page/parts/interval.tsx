import type { JSX } from 'preact'
import type { Tone } from './badge.tsx'

interface Props {
  value: number
  interval?: [low: number, high: number]
  /** The ends of the axis, and where on it a line stands for "no change". */
  axis: [from: number, to: number]
  mark?: number
  tone: Tone
}

/** An estimate as a dot, on a bar for its interval. The figures always stand beside it in words. */
export function Interval({
  value,
  interval = [value, value],
  axis: [from, to],
  mark,
  tone,
}: Props): JSX.Element {
  const x = (at: number): string => `${Math.min(100, Math.max(0, ((at - from) / (to - from)) * 100))}%`
  return (
    <svg class={`interval ${tone}`} aria-hidden="true">
      <line class="axis" x1="0" x2="100%" y1="50%" y2="50%" />
      {mark !== undefined && <line class="mark" x1={x(mark)} x2={x(mark)} y1="0" y2="100%" />}
      <line class="range" x1={x(interval[0])} x2={x(interval[1])} y1="50%" y2="50%" />
      <circle cx={x(value)} cy="50%" r="4.5" />
    </svg>
  )
}
