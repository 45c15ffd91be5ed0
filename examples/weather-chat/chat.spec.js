import { assertMetrics, injectFault, llmCalls, Metrics, mockLLM, toolRuns } from 'llmh'
import { expect, test } from 'llmh/playwright'

async function ask(page, text) {
  await page.getByLabel('Message').fill(text)
  await page.getByRole('button').click()
  await expect(page.getByRole('button')).toBeEnabled()
  return page.getByRole('listitem').last()
}

test.beforeEach(({ page }) => page.goto('/'))

for (const city of ['oslo', 'lima'])
  test(`looks up the weather in ${city}`, async ({ page }) => {
    await expect(await ask(page, `How is the weather in ${city}?`)).toContainText(city, { ignoreCase: true })
    expect(toolRuns().map(({ name }) => name)).toEqual(['weather'])
  })

test('remembers the conversation', async ({ page }) => {
  await ask(page, 'I live in Cairo.')
  await ask(page, 'How is the weather at my place?')
  expect(llmCalls().at(-1).input.messages[0].text).toBe('I live in Cairo.')
})

test('greets as it did', async ({ page, snapshotLLM }) => {
  await ask(page, 'Hello!')
  await snapshotLLM()
})

test('needs two calls for one city', async ({ page }) => {
  await ask(page, 'How is the weather in Hanoi?')
  await assertMetrics(llmCalls(), [Metrics.toolTrajectory(['get_weather']), Metrics.maxCalls(2)])
})

test('answers without a page', async ({ request }) => {
  const response = await request.post('/api/chat', { data: { messages: [{ role: 'user', content: 'Hi!' }] } })
  expect(await response.text()).toBe(llmCalls().at(-1).output.text)
})

test('shows markup as text', async ({ page }) => {
  mockLLM('<b>Sunny</b>')
  await expect(await ask(page, 'Hello!')).toHaveText('<b>Sunny</b>')
})

test('apologises when the model is down', async ({ page }) => {
  injectFault({ status: 503, times: Infinity })
  await expect(await ask(page, 'Hello!')).toHaveText('Sorry, I cannot answer just now.')
})
