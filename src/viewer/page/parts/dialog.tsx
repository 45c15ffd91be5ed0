import type { ComponentChildren, JSX } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { Icon } from './icon.tsx'

interface Props {
  title: string
  wide?: boolean
  onClose: () => void
  children: ComponentChildren
}

/** The browser's own modal dialog, which holds the focus and closes on Escape. */
export function Dialog({ title, wide, onClose, children }: Props): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null)
  useLayoutEffect(() => dialog.current?.showModal(), [])
  return (
    <dialog ref={dialog} class={wide ? 'wide' : ''} aria-label={title} onClose={onClose}>
      <header>
        <h2>{title}</h2>
        <button class="plain" aria-label="Close" onClick={() => dialog.current?.close()}>
          <Icon name="bad" />
        </button>
      </header>
      <div class="body">{children}</div>
    </dialog>
  )
}
