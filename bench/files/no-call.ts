// A test file that loads its recorder and never needs it.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import 'tool'

await test('Adds two numbers', () => assert.equal(1 + 1, 2))
