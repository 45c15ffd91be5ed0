import FetchAdapter from '@pollyjs/adapter-fetch'
import { Polly } from '@pollyjs/core'
import FsPersister from '@pollyjs/persister-fs'
import type { Open } from '../job.ts'

export const open: Open = async ({ tape, record }) => {
  const polly = new Polly(tape, {
    mode: record ? 'record' : 'replay',
    recordIfMissing: false,
    adapters: [FetchAdapter],
    persister: FsPersister,
    persisterOptions: { fs: { recordingsDir: 'polly' }, keepUnusedRequests: !record },
    matchRequestsBy: { headers: false, order: false },
    logLevel: 'silent',
  })
  return { close: () => polly.stop() }
}
