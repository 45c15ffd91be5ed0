import { existsSync } from 'node:fs'
import { cassettePathOf } from '../config/settings.ts'
import { runsLive } from '../config/trial.ts'
import { testFiles } from '../scope/proposals.ts'
import { Scope, type ScopeOptions } from '../scope/scope.ts'
import { createHiding } from '../secrets/hiding.ts'
import { recoverKilled } from './call-journal.ts'
import { setClock } from './recorded-clock.ts'
import { type CassetteFacts, cassetteFacts } from './recordings.ts'
import { testCalls } from './test-calls.ts'

/** Whether a live run of a trial has no use for this test. A `withCassette` goes with the test around it. */
function isPassedOver({ settings, name, parent, isInner }: ScopeOptions): boolean {
  if (!settings.trial?.isLive) return false
  if (isInner && parent !== undefined && !parent.isShared) return !parent.policy.models.goesLive
  return !runsLive(settings.trial, cassettePathOf({ settings, name }))
}

/** A scope for a runner, which records and saves. `isChild`: its modes are those of a test in another process. */
export function openScope({
  usedBy,
  isTaken,
  missError,
  isChild,
  ...options
}: ScopeOptions & CassetteFacts & { isChild?: boolean }): Scope {
  const { settings, parent, isInner } = options
  if (parent === undefined) recoverKilled(settings)
  // What a test hides must not depend on the tests before it. A `withCassette` is part of its test.
  const secrets = settings.secrets.forTest(parent?.settings.secrets, isInner && !parent?.isShared)
  const scope = new Scope({
    ...options,
    settings: {
      ...settings,
      ...createHiding(settings.scrubbers, secrets),
      ...(!isChild && isPassedOver(options) && { mode: 'replay', toolsMode: 'replay' }),
    },
  })
  Object.assign(cassetteFacts.of(scope), { usedBy, isTaken, missError })
  if (!isChild) setClock(scope)
  // A test that makes no call may still have a cassette or pending files, which its end must notice.
  testFiles.of(scope)
  if (scope.policy.models.usesCassette && existsSync(cassettePathOf(scope))) testCalls.of(scope)
  return scope
}
