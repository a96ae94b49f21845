import { expect, test } from 'bun:test'
import { BOARD_LIMITS } from '../../../src/core/board'
import { openBoard } from '../../../src/jobs/board'
import { holdLease } from '../../../src/worker/hold'
import { afterThisTest } from '../../support/setup'
import { scratchFolder } from '../../support/system'

test('a transcript past the limit fails its task, and is not sent for ever', async () => {
  const board = await openBoard({ HOME: scratchFolder() })
  afterThisTest(board.close)
  await board.add('repo', [{ id: '00000001', prompt: 'p', origin: 'owner', base: 'a'.repeat(40) }])
  const { lease } = (await board.claim('repo', 'w', 600))!
  const worker: any = { board, leaseMs: 600_000, halted: new AbortController().signal, reach: (call: unknown) => call }
  using hold = holdLease(worker, lease, Date.now())
  hold.progress.takePieces = () => [{ name: 'log', offset: 0, bytes: new Uint8Array(BOARD_LIMITS.transcriptBytes + 1) }]
  expect(await hold.settle({ as: 'waiting', question: {} } as any)).toBe(true)
  expect(await board.get(lease.task)).toMatchObject({ state: 'failed', reason: expect.stringContaining('transcript') })
})
