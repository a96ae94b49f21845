/** What a program does on a terminal while nothing happens. */

import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { openPty, type Pty } from '../../test/support/pty'
import { compileBare } from './floor'
import { SIZE } from './interactive'
import { put } from './workspace'

export interface Idleness {
  bytes: number
  /** Only Linux tells. */
  wakeUps: { main: number; all: number } | undefined
}

/** How often each thread has gone to sleep. Being preempted is the machine's doing, and is left out. */
function sleepsByThread(pid: number): Map<number, number> {
  const sleeps = new Map<number, number>()
  if (process.platform !== 'linux') return sleeps
  for (const thread of readdirSync(`/proc/${pid}/task`)) {
    try {
      const status = readFileSync(`/proc/${pid}/task/${thread}/status`, 'utf8')
      sleeps.set(Number(thread), Number(status.match(/^voluntary_ctxt_switches:\s*(\d+)/m)?.[1]))
    } catch {
      // It has just ended.
    }
  }
  return sleeps
}

/** Lets it settle for `seconds`, and watches it for as long again. */
export async function watchIdle(pty: Pty, seconds: number): Promise<Idleness> {
  await Bun.sleep(seconds * 1000)
  const [before, written] = [sleepsByThread(pty.pid), pty.raw().length]
  await Bun.sleep(seconds * 1000)
  const woken = new Map([...sleepsByThread(pty.pid)].map(([id, sleeps]) => [id, sleeps - (before.get(id) ?? 0)]))
  const bytes = Buffer.byteLength(pty.raw().slice(written))

  // A program that has hung is quiet too.
  pty.type('я')
  await pty.see('я')
  await pty.press('backspace')

  const main = woken.get(pty.pid)
  const all = [...woken.values()].reduce((sum, count) => sum + count, 0)
  return { bytes, wakeUps: main === undefined ? undefined : { main, all } }
}

const WAITS = `process.stdin.setRawMode(true).on('data', (key) => process.stdout.write(key))\n`

/** The runtime's own share: a compiled Bun program that only waits for keys. */
export async function idleFloor(scratch: string, seconds: number): Promise<Idleness> {
  put(join(scratch, 'waits.js'), WAITS)
  const pty = openPty([compileBare('waits.js', scratch)], { cwd: scratch, env: {}, ...SIZE })
  try {
    await pty.waitFor('raw mode', () => pty.modes().raw)
    return await watchIdle(pty, seconds)
  } finally {
    await pty.close()
  }
}
