import type { JSX } from 'preact'
import { useMemo } from 'preact/hooks'
import type { Edit } from '../../../project/changes/model.ts'
import { Folded } from './text.tsx'
import { compareWords, type Passage } from './word-diff.ts'

const CONTEXT = 160
const LONGEST_CHANGE = 500

interface PassageProps {
  passages: Passage[]
  /** Both, where it is absent. */
  side?: 'before' | 'after'
  code?: boolean
}

export function Passages({ passages, side, code }: PassageProps): JSX.Element {
  return (
    <div class={code ? 'text code' : 'text'} dir="auto">
      {passages.map((passage, index) =>
        'same' in passage ? (
          <Folded
            text={passage.same}
            head={index > 0 ? CONTEXT : 60}
            tail={index < passages.length - 1 ? CONTEXT : 0}
          />
        ) : (
          <>
            {side !== 'after' && passage.removed && (
              <del>
                <Folded text={passage.removed} head={LONGEST_CHANGE} />
              </del>
            )}
            {side !== 'before' && passage.added && (
              <ins>
                <Folded text={passage.added} head={LONGEST_CHANGE} />
              </ins>
            )}
          </>
        ),
      )}
    </div>
  )
}

/** Two texts side by side, with the words that differ marked. */
export function Diff({ before, after, code }: Omit<Edit, 'place'> & { code?: boolean }): JSX.Element {
  const passages = useMemo(() => compareWords(before ?? '', after ?? ''), [before, after])
  const texts = { before, after }
  return (
    <div class="sides">
      {(['before', 'after'] as const).map((side) => (
        <div class={`side ${side}`} role="group" aria-label={side}>
          {texts[side] ? (
            <Passages passages={passages} side={side} code={code} />
          ) : (
            <span class="absent">{texts[side] === undefined ? 'not there' : 'empty'}</span>
          )}
        </div>
      ))}
    </div>
  )
}

/** A difference under the name of its place. */
export function EditView({ edit, prefix = '' }: { edit: Edit; prefix?: string }): JSX.Element {
  const { place, before, after } = edit
  return (
    <div class="edit">
      {(prefix || place) && (
        <div class="label">
          <Folded text={prefix + place} head={200} />
        </div>
      )}
      <Diff before={before} after={after} code={/^(?:[[{]|\w+\()/.test(after ?? before ?? '')} />
    </div>
  )
}
