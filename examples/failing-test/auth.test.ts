import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createSession, isValid } from './auth.mjs'

const MINUTE = 60_000

test('a session is still valid after 29 minutes', () => {
  assert.equal(isValid(createSession('user', 0), 29 * MINUTE), true)
})

test('a session has expired after 30 minutes', () => {
  assert.equal(isValid(createSession('user', 0), 30 * MINUTE), false)
})
