import { LLMock } from '@copilotkit/aimock'
import type { Open } from '../job.ts'

export const open: Open = async ({ tape, record }, origin) => {
  const fixturePath = `aimock/${tape}`
  const mock = new LLMock({
    logLevel: 'silent',
    ...(record && { record: { providers: { openai: origin }, fixturePath } }),
  })
  if (!record) mock.loadFixtureDir(fixturePath)
  // It would wait between events as the provider did, which no other tool here does.
  for (const fixture of mock.getFixtures()) delete fixture.recordedTimings
  await mock.start()
  return { options: { baseURL: `${mock.url}/v1` }, close: () => mock.stop() }
}
