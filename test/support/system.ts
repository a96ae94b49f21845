// Helpers for tests that deal with the real machine.
import { test } from 'bun:test'
import { spawnSync } from 'node:child_process'
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterThisTest } from './setup'

type Truthy<T> = Exclude<T, false | 0 | '' | null | undefined>

/** Polls until `predicate` gives something truthy, and returns that. */
export async function until<T>(predicate: () => T | Promise<T>, timeoutMs = 10_000): Promise<Truthy<T>> {
  for (const end = performance.now() + timeoutMs; performance.now() < end; await sleep(10)) {
    const value = await predicate()
    if (value) return value as Truthy<T>
  }
  throw new Error(`Still false after ${timeoutMs} ms: ${predicate}`)
}

/** A zombie counts as dead: in a container, nothing may ever reap it. */
export function alive(pid: number): boolean {
  if (!Number.isInteger(pid) || pid <= 0) throw new Error(`Not a process id: ${pid}`)
  return /^[^ZX]/.test(stateOf(pid))
}

function stateOf(pid: number): string {
  if (process.platform !== 'linux')
    return spawnSync('ps', ['-o', 'stat=', '-p', `${pid}`])
      .stdout.toString()
      .trim()
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8')
    return stat.slice(stat.lastIndexOf(')') + 2)
  } catch {
    return ''
  }
}

/**
 * `needs('git')('name', body)` is a test that is skipped without git, except in CI, where it fails.
 * With arguments, the program must also succeed with them.
 */
export function needs(program: string, ...args: string[]) {
  const works = Bun.which(program) && (args.length === 0 || spawnSync(program, args).status === 0)
  return (name: string, body: () => void | Promise<void>, timeoutMs?: number) => {
    if (works) return test(name, body, timeoutMs)
    if (process.env.CI !== 'true') return test.skip(`${name} (needs ${program})`, body)
    test(name, () => {
      throw new Error(`${program} is missing or does not work here, and CI must run every test`)
    })
  }
}

/** A folder that lasts until the test ends. Its path is real: macOS keeps temporary folders behind a symlink. */
export function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'latigo-test-')))
  // Retries outlast a dying process that is still writing there.
  afterThisTest(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }))
  return folder
}
