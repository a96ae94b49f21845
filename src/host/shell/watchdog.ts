import { closeSync, writeSync } from 'node:fs'
import type { OpenPipe } from './pipe'
import script from './watchdog.sh' with { type: 'text' }

export interface Watchdog {
  watch(group: number): void
  /** For a group that has ended, since its number may be given to a stranger. */
  forget(group: number): void
  /** Ends the watched groups and every marked process, as Latigo's own death would. */
  release(): Promise<unknown>
}

/** `marker` picks out the processes whose environment holds `LATIGO_RUN_<marker>`. */
export function startWatchdog(openPipe: OpenPipe, marker: string, folderToRemove = ''): Watchdog {
  const pipe = openPipe()
  // The script stays off the command line, where a command's `pkill -9 -f sleep` would match it.
  const child = Bun.spawn(['/bin/sh', '-c', 'eval "$SCRIPT"', 'latigo-watchdog', marker, folderToRemove], {
    cwd: '/',
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}`, SCRIPT: script },
    stdio: [pipe.read, 'ignore', 'ignore'],
    detached: true,
  })
  let isOpen = true
  const tell = (line: string) => isOpen && child.exitCode === null && !child.signalCode && writeSync(pipe.write, line)
  closeSync(pipe.read)
  return {
    watch: (group) => tell(`+ ${group}\n`),
    forget: (group) => tell(`- ${group}\n`),
    release() {
      if (isOpen) closeSync(pipe.write)
      isOpen = false
      return child.exited
    },
  }
}
