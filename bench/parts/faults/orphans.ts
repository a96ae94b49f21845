/** Finds what a run has left running. Linux only. */
import { readdirSync, readFileSync, readlinkSync } from 'node:fs'

const PATIENCE_MS = 10_000

/** Those that work in the run's folder, or have a home in it. A zombie has neither. */
function processesIn(folder: string): { pid: number; command: string }[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const isOurs =
          readlinkSync(`/proc/${pid}/cwd`).startsWith(`${folder}/`) ||
          readFileSync(`/proc/${pid}/environ`).includes(`HOME=${folder}/`)
        return isOurs ? { pid: Number(pid), command: readFileSync(`/proc/${pid}/cmdline`, 'utf8') } : []
      } catch {
        return [] // It has ended, or is another user's.
      }
    })
}

/** Gives the watchdog time to act. Then it kills those that are left, and returns their commands. */
export async function endOrphans(folder: string): Promise<string[]> {
  const end = performance.now() + PATIENCE_MS
  for (let wait = 20; ; wait = Math.min(wait * 2, 500)) {
    const left = processesIn(folder)
    if (left.length === 0) return []
    if (performance.now() > end) {
      Bun.spawnSync(['kill', '-9', ...left.map(({ pid }) => `${pid}`)])
      return left.map(({ command }) => command.replaceAll('\0', ' ').slice(0, 80))
    }
    await Bun.sleep(wait)
  }
}
