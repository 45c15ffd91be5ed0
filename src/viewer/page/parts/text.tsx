// Whatever a user or a model wrote reaches the page through these, as text nodes with control characters spelled out.
import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { printable } from '../../../base/terminal/printable.ts'
import { whole } from '../format.ts'

interface FoldProps {
  text: string
  /** The characters that stay in sight at each end. */
  head: number
  tail?: number
}

/** The middle of a long text gives way to a button. */
export function Folded({ text, head, tail = 0 }: FoldProps): JSX.Element {
  const [isOpen, setOpen] = useState(false)
  const hidden = text.length - head - tail
  if (isOpen || hidden < 120) return <>{printable(text)}</>
  return (
    <>
      {printable(text.slice(0, head).replace(/[\uD800-\uDBFF]$/, ''))}
      <button class="more" onClick={() => setOpen(true)}>
        {whole(hidden)} more characters
      </button>
      {printable(text.slice(text.length - tail).replace(/^[\uDC00-\uDFFF]/, ''))}
    </>
  )
}

export function Text({
  text,
  code,
  most = 1200,
}: {
  text: string
  code?: boolean
  most?: number
}): JSX.Element {
  return (
    <div class={code ? 'text code' : 'text'} dir="auto">
      {text === '' ? <span class="absent">empty</span> : <Folded text={text} head={most} />}
    </div>
  )
}

/** A name or the start of a text, on one line. */
export function Line({ text, class: name = '' }: { text: string; class?: string }): JSX.Element {
  const shown = printable(text.slice(0, 400))
  return (
    <span class={`clip ${name}`} dir="auto" title={shown}>
      {shown}
    </span>
  )
}

/** A message that may hold a word diff, as the terminal spells it. */
export function Message({ text }: { text: string }): JSX.Element {
  const pieces = text.split(/(\[-[^]{1,2000}?-\]|\{\+[^]{1,2000}?\+\})/)
  if (pieces.length === 1) return <Text text={text} />
  return (
    <div class="text" dir="auto">
      {pieces.map((piece, at) => {
        if (at % 2 === 0) return <Folded text={piece} head={600} tail={160} />
        const Mark = piece[0] === '[' ? 'del' : 'ins'
        return <Mark>{printable(piece.slice(2, -2))}</Mark>
      })}
    </div>
  )
}
