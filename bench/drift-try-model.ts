// How often try-model fails a model that has not changed: one real answer is the recording, and three more are new.
import type { Sample } from '../src/drift/drift-report.ts'
import type { Reply } from '../src/drift/run/sender.ts'
import { seededRandom, shuffleFront } from '../src/drift/stats/random.ts'
import { judgeFiles, type Tried } from '../src/drift/try-model/judge-files.ts'
import { repeatedAnswers } from '../test/drift/reference-outputs.ts'

const SUITES = 500
const url = 'https://models.example/v1/chat/completions'
const random = seededRandom(2024)

function toTried(answers: Sample[], at: number): Tried {
  shuffleFront(answers, 4, random)
  const [first, ...replies] = answers.slice(0, 4).map(({ response: text }): Reply => ({
    response: { status: 200, json: {} },
    output: { provider: 'openai', text, toolCalls: [] },
    durationMs: 0,
  }))
  const recorded = [{ ...first!, file: `${at % 4}.test.js`, test: `${at}` }]
  return {
    probe: { id: `${at}`, model: 'm', request: { method: 'POST', url }, recorded },
    url,
    sameModel: true,
    replies,
  }
}

for (const kind of ['varied', 'steady'] as const) {
  const pool = repeatedAnswers(kind)
  for (const requests of [5, 40]) {
    let alarms = 0
    for (let seed = 0; seed < SUITES; seed++) {
      shuffleFront(pool, requests, random)
      const files = await judgeFiles(pool.slice(0, requests).map(toTried), { distance: 'lexical', seed })
      if (files.some(({ hasRegression }) => hasRegression)) alarms++
    }
    console.log(
      `${kind}, ${requests} requests: ${((100 * alarms) / SUITES).toFixed(1)}% of ${SUITES} suites fail`,
    )
  }
}
