// What Latigo stores may wrap an input that was nested to the limit.
import { expect, test } from 'bun:test'
import { saveChild, storedChildren } from '../../src/session/children'
import { placeOf } from '../../src/session/place'
import { scratchFolder } from '../support/system'

test("a child's record survives a schema that is nested to the limit", () => {
  const session = placeOf(scratchFolder(), 'session')
  const answerSchema = { examples: JSON.parse('['.repeat(199) + ']'.repeat(199)) }
  const record = {
    id: 'a',
    type: 'general-purpose',
    description: 'Counts',
    status: 'completed',
    depth: 1,
    createdAt: 1,
  }
  saveChild(session, { ...record, answerSchema })
  expect(storedChildren(session)).toMatchObject([{ id: 'a', answerSchema }])
})
