import { expect } from 'bun:test'
import { spawnSync } from 'node:child_process'
import { resolve } from 'node:path'
import { type Run, startProcess } from '../support/process'
import type { scenario } from '../support/scenario'

export type Scenario = Awaited<ReturnType<typeof scenario>>

export const JSON_OUTPUT = ['--output-format', 'json']
export const STREAM_OUTPUT = ['--output-format', 'stream-json']
export const SKIP_PERMISSIONS = '--dangerously-skip-permissions'

/** One pixel. */
export const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='

/** Runs a bash script in the repository, with the executable as `$LATIGO`. `wrapper` is a command to run bash under. */
export function shell(s: Scenario, script: string, wrapper: string[] = []) {
  const [program = '', ...args] = [...wrapper, 'bash', '-c', script]
  return startProcess(program, args, {
    cwd: s.repo,
    env: { ...s.env, LATIGO: resolve(process.env.LATIGO_TEST_EXECUTABLE ?? '') },
  })
}

/** Sends a line, and returns once it has been read: the blank lines behind it are more than a pipe holds. */
export const deliver = ({ child }: ReturnType<typeof startProcess>, line: string | object) =>
  new Promise((sent) => {
    const text = typeof line === 'string' ? line : JSON.stringify(line)
    child.stdin?.write(`${text}\n${`${' '.repeat(1000)}\n`.repeat(4000)}`, sent)
  })

export function git(s: Scenario, ...args: string[]): string {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com']
  const { status, stdout, stderr } = spawnSync('git', [...identity, ...args], {
    cwd: s.repo,
    env: { ...s.env, GIT_CONFIG_NOSYSTEM: '1' },
    encoding: 'utf8',
  })
  if (status !== 0) throw new Error(`git ${args.join(' ')}: ${stderr}`)
  return stdout.trim()
}

/** The run failed with one message, on stderr alone, and no stack. */
export function expectRefusal(run: Run, cause: string | RegExp) {
  expect(run.stderr).toMatch(cause)
  expect(run.stderr.match(/^latigo: /gm)).toHaveLength(1)
  expect(run.stderr).not.toMatch(/^\s+at |Could not run|hit a bug/m)
  expect({ code: run.code, stdout: run.stdout }).toEqual({ code: 1, stdout: '' })
}

/** A short name for each frame, to compare their order. */
export const outline = (frames: any[]): string[] =>
  frames.map((frame) =>
    [frame.type, frame.subtype ?? frame.event?.type ?? frame.message?.content[0].type].filter(Boolean).join(':'),
  )
