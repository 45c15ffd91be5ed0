// llmh 0.1.0 recorded judge.yaml from this program. The replies came from a scripted server, and from no model.
import Anthropic from '@anthropic-ai/sdk'
import { evaluate, Metrics, withCassette } from 'llmh'
import OpenAI from 'openai'

await withCassette('judge', async () => {
  const claude = new Anthropic({ apiKey: 'dummy' })
  const scores = []
  for (const [answer, options] of Object.entries({
    Paris: { client: claude },
    Lyon: { client: claude, model: 'claude-sonnet-4-6' },
    Nice: { client: claude, params: { temperature: 0 } },
    Lille: { client: new OpenAI({ apiKey: 'dummy' }) },
  })) {
    const result = await evaluate(answer, [Metrics.llmJudge({ rubric: 'Names the capital.', ...options })])
    scores.push(result.scores[0].score)
  }
  console.log(scores.join(' '))
})
