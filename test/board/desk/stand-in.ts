// The test takes a worker's place at the real store, so that it can put a task in any state.
import { realpathSync } from 'node:fs'
import type { Claim, Work } from '../../../src/core/board'
import { openBoard } from '../../../src/jobs/board'
import { type Scenario, until } from '../../support/scenario'
import { afterThisTest } from '../../support/setup'

export const work = (more: Partial<Work> = {}): Work => ({
  branch: 'latigo/result',
  commit: 'b'.repeat(40),
  start: 'a'.repeat(40),
  summary: 'All mended.',
  receipt: { filesChanged: ['a.txt'], checks: [{ command: 'make test', exitCode: 0 }], editedAfterLastCheck: false },
  changedTests: [],
  diff: '-one\n+\ttwo\n',
  ...more,
})

export const question = (command: string) => ({
  callId: 'call',
  tool: 'Bash',
  input: { command },
  reason: 'no rule allows it',
  findings: [],
  suggestions: [],
  cwd: '/elsewhere',
})

export async function standIn(s: Scenario) {
  const store = await openBoard({ HOME: s.home })
  afterThisTest(() => store.close())
  const repo = realpathSync(s.repo)
  async function take(): Promise<Claim> {
    let claim: Claim | undefined
    await until(async () => {
      claim = await store.claim(repo, 'stand-in', 600)
      return !!claim
    })
    return claim!
  }
  return { store, repo, take }
}
