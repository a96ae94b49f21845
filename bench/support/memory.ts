/** The memory of a running process and its descendants. */
import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'

export const MIB = 2 ** 20

function peakKibFromProc(pid: number): number {
  try {
    const own = Number(readFileSync(`/proc/${pid}/status`, 'utf8').match(/^VmHWM:\s*(\d+)/m)?.[1] ?? 0)
    return readdirSync(`/proc/${pid}/task`)
      .flatMap((thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8').match(/\d+/g) ?? [])
      .reduce((sum, child) => sum + peakKibFromProc(Number(child)), own)
  } catch {
    return 0 // It has just ended.
  }
}

/** `ps` knows only the present size, not the peak. */
function kibFromPs(root: number): number {
  const processes = execFileSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'rss='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number))
  const total = (wanted: number): number =>
    processes.reduce((sum, [pid = 0, parent, kib = 0]) => {
      if (pid === wanted) return sum + kib
      return parent === wanted ? sum + total(pid) : sum
    }, 0)
  return total(root)
}

/** /proc also fails where the kernel lists no children, or a thread ends while it is read. */
export const residentBytes = (pid: number): number => 1024 * (peakKibFromProc(pid) || kibFromPs(pid))
