import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { mapConcurrently } from '../../src/base/map-concurrently.ts'
import { startProgress } from '../../src/base/terminal/progress.ts'

test('results keep their order, and no more than the limit run at once', async () => {
  let [running, most] = [0, 0]
  const results = await mapConcurrently([9, 1, 5, 1, 3], 2, async (ms) => {
    most = Math.max(most, ++running)
    await sleep(ms)
    running--
    return ms * 2
  })
  assert.deepEqual([results, most], [[18, 2, 10, 2, 6], 2])
})

test('after a failure nothing starts, and what had started ends first', async () => {
  const ended = []
  const work = async (item) => {
    if (item === 'bad') throw new Error('broken')
    ended.push(await sleep(5, item))
  }
  await assert.rejects(mapConcurrently(['a', 'bad', 'c'], 2, work), /broken/)
  assert.deepEqual(ended, ['a'])
})

test('progress redraws one line on a terminal, and keeps a short log quiet', async () => {
  const streams = [true, false].map((isTTY) => ({
    isTTY,
    text: '',
    write(text) {
      this.text += text
    },
  }))
  const meters = streams.map((stream) => startProgress('Work', 3, stream))
  await sleep(110)
  for (const meter of meters) {
    meter.tick()
    meter.end()
  }
  assert.equal(streams[0].text.replace(/\d+ s/, 'N s'), '\r\u001B[KWork: 1/3, about N s left\r\u001B[K')
  assert.equal(streams[1].text, '')
})
