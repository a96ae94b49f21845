import { describe, expect, test } from 'bun:test'
import { chmodSync, readdirSync } from 'node:fs'
import type { Scenario } from '../shell/helpers'
import { scenario } from '../support/scenario'
import { configure, outside, runSandboxed, sandboxTest } from './helpers'

function breakLauncher(s: Scenario): void {
  s.write('../bin/bwrap', '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2\nexit 1\n')
  chmodSync(s.path('../bin/bwrap'), 0o755)
  s.env.PATH = `${s.path('../bin')}:${s.env.PATH}`
}

describe('when the sandbox cannot start', () => {
  sandboxTest('there is one diagnosis, and a command runs only by explicit choice and permission', async () => {
    const { s, run, texts } = await runSandboxed(['touch a', 'touch b', outside('touch c'), outside('touch d')], {
      prepare: breakLauncher,
      permissions: { allow: ['Bash(touch b)', 'Bash(touch d)'] },
    })
    expect(run.stderr.match(/The sandbox cannot start: bwrap: No permissions to create new namespace/g)).toHaveLength(1)
    expect(run.stderr).toMatch(/Allow unprivileged user namespaces.*set sandbox\.enabled to false/)
    for (const text of texts.slice(0, 2)) expect(text).toMatch(/Not run: sandbox\.enabled.*dangerouslyDisableSandbox/)
    expect(texts[2]).toStartWith('Permission denied')
    expect(readdirSync(s.repo)).toEqual(['d'])
  })

  sandboxTest('the same holds if it is turned on during a session', async () => {
    const turnOn = (_: unknown, s: Scenario) => {
      configure(s)
      return 'echo outside'
    }
    const { s, run, texts } = await runSandboxed([turnOn, 'touch a', 'touch b'], {
      sandbox: { enabled: false },
      prepare: breakLauncher,
    })
    expect(texts.map((text) => text.includes('Not run'))).toEqual([false, true, true])
    expect(run.stderr.match(/The sandbox cannot start/g)).toHaveLength(1)
    expect(readdirSync(s.repo)).toEqual([])
  })

  test.if(process.platform === 'linux')('failIfUnavailable exits before any request', async () => {
    const s = await scenario({ script: [] })
    configure(s, { failIfUnavailable: true })
    const run = await s.run(['-p', 'go'], { env: { PATH: s.path('../empty') } })
    expect(run.code).toBe(1)
    expect(run.stderr).toMatch(/bwrap and socat are not on the PATH.*apt-get install bubblewrap socat/)
    expect(s.requests).toEqual([])
  })
})
