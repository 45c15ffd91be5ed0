import nock from 'nock'
import type { Open } from '../job.ts'

export const open: Open = async ({ tape, record, stride }) => {
  nock.back.fixtures = 'nock'
  nock.back.setMode(record ? 'update' : 'lockdown')
  const { nockDone } = await nock.back(`${tape}.json`, { after: (scope) => scope.persist(stride === 0) })
  return { close: nockDone }
}
