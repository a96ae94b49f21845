/** What a process holds at one moment, from Linux's /proc. */
import { readdirSync, readFileSync } from 'node:fs'

export interface Vitals {
  mib: number
  descriptors: number
  /** All its descendants, with those that have ended and were not waited for. */
  processes: number
}

function childrenOf(pid: number, thread: string): number[] {
  try {
    return readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8').match(/\d+/g)?.map(Number) ?? []
  } catch {
    return [] // The thread has just ended.
  }
}

function threadsOf(pid: number): string[] {
  try {
    return readdirSync(`/proc/${pid}/task`)
  } catch {
    return [] // So has the process.
  }
}

const descendants = (pid: number): number =>
  threadsOf(pid)
    .flatMap((thread) => childrenOf(pid, thread))
    .reduce((sum, child) => sum + 1 + descendants(child), 0)

export const vitalsOf = (pid: number): Vitals => ({
  mib: Number(/^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024,
  descriptors: readdirSync(`/proc/${pid}/fd`).length,
  processes: descendants(pid),
})
