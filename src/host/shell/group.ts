import { readFileSync } from 'node:fs'
import { namesIn } from '../paths'

function livesIn(group: number, pid: string): boolean {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1')
    const [state, , itsGroup] = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
    return state !== 'Z' && Number(itsGroup) === group
  } catch {
    return false // It has just ended.
  }
}

export function isGroupAlive(group: number): boolean {
  try {
    process.kill(-group, 0)
  } catch {
    return false
  }
  // Linux lets a zombie be signalled, and in many containers nothing ever reaps one.
  const pids = namesIn('/proc').filter((name) => /^\d+$/.test(name))
  // Newest first, since that is where a command's processes usually are.
  return pids.length === 0 || pids.reverse().some((pid) => livesIn(group, pid))
}
