// A test file that starts itself as a server, which makes one call for each of the test's requests.
import assert from 'node:assert/strict'
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import OpenAI from 'openai'
import { ASK } from '../ask.ts'
import type { Job } from '../job.ts'

const job = JSON.parse(process.env.BENCH_JOB ?? '') as Job

if (process.send !== undefined) {
  const client = new OpenAI({ apiKey: 'dummy-key-0001', maxRetries: 0 })
  const server = createServer(({ url = '' }, response) => {
    void ASK[job.kind](client, Number(url.slice(1))).then(() => response.end('Answered.'))
  })
  server.listen(0, '127.0.0.1', () => process.send?.((server.address() as AddressInfo).port))
} else {
  const { test } = await import('node:test')
  const server = fork(import.meta.filename, { execArgv: [] })
  const [port] = await once(server, 'message')
  await test(job.tape, async () => {
    let start = 0
    for (let call = 0; call < job.calls; call++) {
      assert.equal(await (await fetch(`http://127.0.0.1:${port}/${call * job.stride}`)).text(), 'Answered.')
      if (call === 0) start = performance.now()
    }
    const each = (performance.now() - start) / (job.calls - 1)
    if (process.env.BENCH_RESULT) writeFileSync(process.env.BENCH_RESULT, JSON.stringify({ each }))
  })
  server.kill()
}
