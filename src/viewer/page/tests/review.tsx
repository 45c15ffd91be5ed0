import { type ComponentChildren, createContext, type JSX } from 'preact'
import { useContext, useState, useMemo } from 'preact/hooks'
import type { PendingTest } from '../../../project/review/review.ts'
import type { Review, View } from '../../model.ts'
import { count } from '../format.ts'
import { useKeys, unlessTyping } from '../keys.ts'
import { Dialog } from '../parts/dialog.tsx'
import { Notice } from '../parts/notice.tsx'
import { Line } from '../parts/text.tsx'
import { isFile, sendReview } from '../source.ts'

type Decide = (review: Review, isSure: boolean, onDone?: () => void) => void

const Deciding = createContext<{ decide: Decide; isBusy: boolean; askUndo?: () => void }>({
  decide() {},
  isBusy: false,
})
const VERBS = { accept: 'Accept', reject: 'Reject', undo: 'Undo' }
/** A click that comes sooner after a test has appeared was meant for the one before. */
const TIME_TO_SEE_MS = 600

interface Question {
  verb: keyof typeof VERBS
  titles: string[]
  effect: string
  onYes: () => void
}

interface Props {
  reload: () => Promise<void>
  undo: View['undo']
  children: ComponentChildren
}

const EFFECTS = {
  accept: 'The pending files take the place of the present ones, with every change that they hold.',
  reject: 'The pending files are deleted, recordings included.',
}

/** Asks about decisions, sends them, and says what came of them. */
export function ReviewProvider({ reload, undo, children }: Props): JSX.Element {
  const [asked, setAsked] = useState<Question>()
  const [outcome, setOutcome] = useState<{ done?: string; error?: string }>({})
  const [isBusy, setBusy] = useState(false)

  async function send(review: Review | { undo: string }, onDone?: () => void): Promise<void> {
    setAsked(undefined)
    setBusy(true)
    setOutcome({})
    const reply = await sendReview(review)
    await reload()
    if ('value' in reply) onDone?.()
    const tests = 'value' in reply && count(reply.value, 'test')
    const done = 'undo' in review ? `Pending again: ${tests}.` : `${VERBS[review.decision]}ed ${tests}.`
    setOutcome('error' in reply ? reply : { done })
    setBusy(false)
  }

  const decide: Decide = (review, isSure, onDone) => {
    const { decision, tests } = review
    const onYes = (): void => void send(review, onDone)
    const titles = tests.map(({ title, failure }) => (failure === undefined ? title : `${title} (it failed)`))
    if (isSure) onYes()
    else setAsked({ verb: decision, titles, effect: EFFECTS[decision], onYes })
  }
  const askUndo =
    undo &&
    ((): void =>
      setAsked({
        verb: 'undo',
        titles: undo.titles,
        effect: `What was last ${undo.decision}ed is pending again.`,
        onYes: () => void send({ undo: undo.id }),
      }))
  useKeys({ u: unlessTyping(askUndo) })
  return (
    <Deciding.Provider value={{ decide, isBusy, askUndo }}>
      {children}
      <div role="status">{outcome.done && <p class="toast">{outcome.done}</p>}</div>
      {outcome.error !== undefined && (
        <Dialog title="That did not work" onClose={() => setOutcome({})}>
          <Notice tone="bad" text={outcome.error} />
        </Dialog>
      )}
      {asked && <Confirm question={asked} onNo={() => setAsked(undefined)} />}
    </Deciding.Provider>
  )
}

function Confirm({ question, onNo }: { question: Question; onNo: () => void }): JSX.Element {
  const { verb, titles, effect, onYes } = question
  const action = `${VERBS[verb]} ${count(titles.length, 'test')}`
  // Someone who types a word has not meant its letters as commands, nor its space as a yes.
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key.length !== 1) return
    event.preventDefault()
    event.stopPropagation()
    onNo()
  }
  return (
    <div onKeyDown={onKeyDown}>
      <Dialog title={`${action}?`} onClose={onNo}>
        <p>{effect}</p>
        <ul class="names">
          {titles.map((title) => (
            <li>
              <Line text={title} />
            </li>
          ))}
        </ul>
        <div class="actions">
          <button autofocus={verb === 'reject'} onClick={onNo}>
            Cancel
          </button>
          <button class={verb} autofocus={verb !== 'reject'} onClick={({ detail }) => detail < 2 && onYes()}>
            {action}
          </button>
        </div>
      </Dialog>
    </div>
  )
}

export function UndoButton(): JSX.Element | null {
  const { askUndo, isBusy } = useContext(Deciding)
  return isFile || askUndo === undefined ? null : (
    <button disabled={isBusy} aria-keyshortcuts="u" onClick={askUndo}>
      Undo
    </button>
  )
}

/** The buttons and keys for some pending tests. Only a click on Accept, on the test's own screen, asks no question. */
export function ReviewButtons({
  tests,
  isDamaged,
  onDone,
}: {
  tests: PendingTest[]
  /** One of them cannot be read, and so none can be accepted. */
  isDamaged: boolean
  onDone?: () => void
}): JSX.Element | null {
  const { decide, isBusy } = useContext(Deciding)
  const shownAt = useMemo(() => performance.now(), [tests[0]?.hash])
  const isAble = !isFile && tests.length > 0
  const isBarred = (decision: Review['decision']): boolean => isBusy || (isDamaged && decision === 'accept')
  const act = (decision: Review['decision']) => (event: UIEvent) => {
    // A key that is held down, or a double click, must not run on through the tests that follow.
    if (!isAble || isBarred(decision) || (event as KeyboardEvent).repeat || event.detail > 1) return
    const isSeen = onDone !== undefined && performance.now() - shownAt > TIME_TO_SEE_MS
    const isSure = isSeen && decision === 'accept' && event.detail === 1 && tests[0]!.failure === undefined
    decide({ decision, tests }, isSure, onDone)
  }
  useKeys({ a: unlessTyping(act('accept')), r: unlessTyping(act('reject')) })
  if (tests.length === 0) return null
  if (!isAble) return <p class="muted hint">To accept or reject, run npx llmh view.</p>
  return (
    <div class="actions">
      {(['accept', 'reject'] as const).map((decision) => (
        <button
          class={decision}
          disabled={isBarred(decision)}
          aria-keyshortcuts={decision[0]}
          onClick={act(decision)}
        >
          {VERBS[decision]}
          {tests.length > 1 && ` all ${tests.length}`} <kbd aria-hidden="true">{decision[0]}</kbd>
        </button>
      ))}
    </div>
  )
}
