import type { JSX } from 'preact'
import { useMemo } from 'preact/hooks'
import { Badge } from '../parts/badge.tsx'
import { Passages } from '../parts/diff.tsx'
import { Line, Text } from '../parts/text.tsx'
import { compareWords, type Passage } from '../parts/word-diff.ts'

export interface SideAnswer {
  text: string
  pass?: boolean
  reasons?: string[]
}

type Both<Value> = { before: Value; after: Value }

/** Marks help where most of a text stayed. Between unrelated answers they would cover everything. */
function marksFor(before?: SideAnswer, after?: SideAnswer): Passage[] | undefined {
  if (!before?.text || !after?.text || before.text === after.text) return undefined
  const passages = compareWords(before.text, after.text)
  const kept = passages.reduce((sum, passage) => sum + ('same' in passage ? passage.same.length : 0), 0)
  return kept * 2 >= Math.max(before.text.length, after.text.length) ? passages : undefined
}

/** `children` stand in place of its plain text. */
export function AnswerView(props: {
  name: string
  label?: string
  answer: SideAnswer
  children?: JSX.Element
}): JSX.Element {
  const { name, label = name, answer, children } = props
  return (
    <div class="bubble" role="group" aria-label={label}>
      <div class="label spread">
        <Line text={name} />
        {answer.pass !== undefined && (
          <Badge tone={answer.pass ? 'good' : 'bad'}>{answer.pass ? 'passed' : 'failed'}</Badge>
        )}
      </div>
      {children ?? <Text text={answer.text} most={700} />}
      {answer.reasons?.map((reason) => (
        <div class="reason">
          <Text text={reason} />
        </div>
      ))}
    </div>
  )
}

function AnswerPair({ pair, names }: { pair: Partial<Both<SideAnswer>>; names: Both<string> }): JSX.Element {
  const passages = useMemo(() => marksFor(pair.before, pair.after), [pair.before?.text, pair.after?.text])
  return (
    <div class="sides">
      {(['before', 'after'] as const).map((side) => {
        const answer = pair[side]
        if (answer === undefined) return <div />
        return (
          <AnswerView name={names[side]} label={side} answer={answer}>
            {passages && <Passages passages={passages} side={side} />}
          </AnswerView>
        )
      })}
    </div>
  )
}

/** Two versions' answers side by side, sample by sample. A pair that follows its equal is counted with it. */
export function Answers({ before, after, names }: Both<SideAnswer[]> & { names: Both<string> }): JSX.Element {
  const pairs: { pair: Partial<Both<SideAnswer>>; times: number }[] = []
  for (let index = 0; index < Math.max(before.length, after.length); index++) {
    const [pair, last] = [{ before: before[index], after: after[index] }, pairs.at(-1)]
    if (last && JSON.stringify(last.pair) === JSON.stringify(pair)) last.times++
    else pairs.push({ pair, times: 1 })
  }
  const counted = (name: string, times: number): string => (times > 1 ? `${name}, ${times} times` : name)
  return (
    <>
      {pairs.map(({ pair, times }) => (
        <AnswerPair
          pair={pair}
          names={{ before: counted(names.before, times), after: counted(names.after, times) }}
        />
      ))}
    </>
  )
}
