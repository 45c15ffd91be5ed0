import type { JSX } from 'preact'
import { Diff } from '../parts/diff.tsx'
import { Line, Text } from '../parts/text.tsx'
import type { Block, BlockPair } from './blocks.ts'
import { Media } from './media.tsx'

const isCode = ({ kind }: Block): boolean => ['setup', 'call', 'result'].includes(kind)

/** A tool's name is part of what is compared. */
function textOf(block: Block | undefined): string | undefined {
  return block?.name && block.kind !== 'setup' ? `${block.name} ${block.text}` : block?.text
}

function Whole({ block }: { block: Block }): JSX.Element {
  const { kind, name = '', text, media } = block
  if (kind === 'setup') {
    return (
      <details>
        <summary>
          <Line text={name} />
        </summary>
        <Text text={text} code most={6000} />
      </details>
    )
  }
  return (
    <div class="bubble">
      {name && <Line text={name} class="tool" />}
      {(text || !media) && <Text text={text} code={isCode(block)} />}
      <Media media={media} />
    </div>
  )
}

/** What both sides have is shown once, and what differs side by side. */
export function BlockView({ before, after, differs }: BlockPair): JSX.Element {
  const block = (after ?? before)!
  return (
    <div class={`block ${block.kind}`}>
      <div class="role">{block.label}</div>
      <div>
        {differs ? (
          <Diff before={textOf(before)} after={textOf(after)} code={isCode(block)} />
        ) : (
          <Whole block={block} />
        )}
        {differs && (before?.media ?? after?.media) && (
          <div class="sides">
            {[before, after].map((side) => (
              <div>
                <Media media={side?.media} />
              </div>
            ))}
          </div>
        )}
      </div>
    </div>
  )
}
