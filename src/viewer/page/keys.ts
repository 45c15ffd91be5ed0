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
