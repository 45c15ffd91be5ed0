// The verdicts of three real judges on LLMBar's Natural set, given again to `judgePair`.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { judgePair } from '../../src/eval/judge/judge-pair.ts'
import { referenceData } from '../support/reference-data.ts'

/** For each judge: right with `a` first, right with `b` first, right in both, and the same winner in both. */
export async function tableOfJudges(): Promise<Record<string, number[]>> {
  const lines = readFileSync(join(referenceData, 'judges/llmbar-natural.jsonl'), 'utf8').trim().split('\n')
  const table: Record<string, number[]> = {}
  for (const { input, a, b, better, judges } of lines.map((line) => JSON.parse(line))) {
    for (const [name, said] of Object.entries<any>(judges)) {
      // The order is read from the prompt, so a mistake in swapping the answers would show.
      const client = (prompt: string) => {
        const first = prompt.includes(`<first-answer>\n${a}\n</first-answer>`) ? 'a' : 'b'
        const winner = first === 'a' ? said.aFirst : said.bFirst
        return JSON.stringify({
          winner: winner === first ? 'first' : ['a', 'b'].includes(winner) ? 'second' : 'tie',
        })
      }
      const { winner, consistent, verdicts } = await judgePair(a, b, {
        rubric: 'Follows the instruction.',
        input,
        client,
      })
      const hits = [verdicts[0] === better, verdicts[1] === better, winner === better, consistent]
      table[name] = hits.map((hit, column) => (table[name]?.[column] ?? 0) + Number(hit))
    }
  }
  return table
}
