import { useLayoutEffect } from 'preact/hooks'

/** Shortcuts by `KeyboardEvent.key`. They rest while the user types or a dialog is open. */
export function useKeys(actions: Record<string, ((event: KeyboardEvent) => void) | undefined>): void {
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent): void => {
      const action = actions[event.key]
      const isBusy =
        event.target instanceof HTMLInputElement || document.querySelector('dialog[open]') !== null
      if (action === undefined || isBusy || event.ctrlKey || event.metaKey || event.altKey) return
      event.preventDefault()
      action(event)
    }
    addEventListener('keydown', listener)
    return () => removeEventListener('keydown', listener)
  })
}

const PAUSE_MS = 1500
let typedAt = -Infinity
addEventListener(
  'keydown',
  ({ key, target }) => {
    if (/^[^jkdaru/?]$/.test(key) && !(target instanceof HTMLInputElement)) typedAt = performance.now()
  },
  true,
)

/** For a key that decides something. In the midst of other letters it is part of a word, which was meant for another window. */
export function unlessTyping(action?: (event: KeyboardEvent) => void): (event: KeyboardEvent) => void {
  return (event) => {
    if (performance.now() - typedAt > PAUSE_MS) action?.(event)
  }
}
