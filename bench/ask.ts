import assert from 'node:assert/strict'
import type OpenAI from 'openai'
import type { Job } from './job.ts'
import { answer, chatRequest, pieces, question, vector } from './traffic.ts'

let image: string | undefined

/** One call of each kind, with a check of its answer. */
export const ASK: Record<Job['kind'], (client: OpenAI, number: number) => Promise<void>> = {
  async chat(client, number) {
    const reply = await client.chat.completions.create(chatRequest(question(number)))
    assert.equal(reply.choices[0]?.message.content, answer(number))
  },
  async stream(client, number) {
    const stream = await client.chat.completions.create({ ...chatRequest(question(number)), stream: true })
    const heard: string[] = []
    for await (const { choices } of stream)
      if (choices[0]?.delta.content) heard.push(choices[0].delta.content)
    assert.equal(heard.join('|'), pieces(number).join('|'))
  },
  async image(client, number) {
    image ??= `data:image/png;base64,${Buffer.alloc(5e6, Buffer.from(vector(0).buffer)).toString('base64')}`
    const { model, messages } = chatRequest(question(number))
    const reply = await client.chat.completions.create({
      model,
      messages: [{ role: 'user', content: [{ type: 'image_url', image_url: { url: image } }] }, ...messages],
    })
    assert.equal(reply.choices[0]?.message.content, answer(number))
  },
  async embedding(client, number) {
    const reply = await client.embeddings.create({ model: 'text-embedding-3-small', input: question(number) })
    assert.equal(reply.data[0]?.embedding[0], Math.fround(Math.sin(number)))
  },
  async miss(client, number) {
    const changed = chatRequest(question(number).replace('book', 'atlas'))
    await assert.rejects(client.chat.completions.create(changed), /\[-book-\]\{\+atlas\+\}/)
  },
}
