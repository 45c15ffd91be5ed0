// Sends the requests in plan.json, each list inside its own cassette, and prints what came back.
import { readFileSync } from 'node:fs'
import { llmCalls, withCassette } from 'llmh'

const results = {}
for (const [name, requests] of Object.entries(JSON.parse(readFileSync('plan.json', 'utf8')))) {
  results[name] = await withCassette(name, async () => {
    const replies = []
    for (const { method, path, headers, body } of requests) {
      const sent = { method, headers, ...(body && { body: Buffer.from(body, 'base64') }) }
      const reply = await fetch(process.env.BASE + path, sent)
      const bytes = Buffer.from(await reply.arrayBuffer())
      const type = reply.headers.get('content-type') ?? undefined
      replies.push({ status: reply.status, type, body: bytes.toString('base64') })
    }
    return replies.map((reply, index) => ({ ...reply, output: llmCalls()[index].output }))
  })
}
console.log(JSON.stringify(results))
