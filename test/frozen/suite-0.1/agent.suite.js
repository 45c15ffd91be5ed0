import assert from 'node:assert/strict'
import { test } from 'node:test'
import * as agents from '@openai/agents'

const exporter = new agents.OpenAITracingExporter({ endpoint: `${process.env.OPENAI_BASE_URL}/traces/ingest` })
agents.setTraceProcessors([new agents.BatchTraceProcessor(exporter)])
agents.setOpenAIAPI('chat_completions')

test('an agent that uploads its trace', async () => {
  const agent = new agents.Agent({ name: 'Greeter', instructions: 'Be brief.', model: 'scripted' })
  assert.equal((await agents.run(agent, 'Hello.')).finalOutput, 'Re: Hello.')
  await agents.getGlobalTraceProvider().forceFlush()
})
