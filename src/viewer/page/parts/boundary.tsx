import type { ComponentChildren, JSX } from 'preact'
import { useErrorBoundary } from 'preact/hooks'
import { messageOf } from '../../../base/errors.ts'
import { Notice } from './notice.tsx'

/** Data that a screen cannot draw costs only that screen. */
export function Boundary({ children }: { children: ComponentChildren }): JSX.Element {
  const [error] = useErrorBoundary() as [unknown, unknown]
  if (error === undefined) return <>{children}</>
  const text = `This cannot be shown (${messageOf(error)}). A file in .llmh may be damaged: run the tests or the trial again.`
  return (
    <div class="fault">
      <Notice tone="bad" text={text} />
    </div>
  )
}
