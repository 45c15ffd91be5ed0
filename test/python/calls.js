// The same four calls as calls.py, with no proxy.
import Anthropic from '@anthropic-ai/sdk'
import { withCassette } from 'llmh'
import OpenAI from 'openai'

const messages = [{ role: 'user', content: 'Grüß dich 👋' }]
const chat = { model: 'gpt-4o-mini', messages, temperature: 1 }
const claude = { model: 'claude-haiku-4-5', messages, max_tokens: 20 }

await withCassette('shared', async () => {
  const [openai, anthropic] = [new OpenAI(), new Anthropic()]
  console.log((await openai.chat.completions.create(chat)).choices[0].message.content)
  console.log(await openai.chat.completions.stream(chat).finalContent())
  console.log((await anthropic.messages.create(claude)).content[0].text)
  console.log(await anthropic.messages.stream(claude).finalText())
})
