/** Sees to it that no process outlives Latigo, by a small shell that waits for a pipe from it to close. */
import { closeSync, mkdtempSync, writeSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { resolve } from 'node:path'
import type { Env } from '../../core/env'
import { type OpenPipe, pipeOpener } from './pipe'
import script from './watchdog.sh' with { type: 'text' }

export interface Watchdog {
  watch(group: number): void
  /** For a group that has ended, since its number may be given to a stranger. */
  forget(group: number): void
  /** Ends the watched groups and every marked process, as Latigo's own death would. */
  release(): Promise<unknown>
}

export const newMarker = (): string => crypto.randomUUID().replaceAll('-', '')

/** The marker is in the variable's name, so that a Latigo inside a Latigo carries both. `serial` tells commands apart. */
export const markOf = (marker: string, serial = 0): Env => ({ [`LATIGO_RUN_${marker}`]: `${serial}.` })

/** For a watchdog to remove. */
export const makeScratch = (parent = tmpdir()): string => mkdtempSync(resolve(parent, 'latigo-'))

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

/** A watchdog with a marker of its own. It ends each process that has `mark` in its environment. */
export function startMarking(openPipe: OpenPipe, folderToRemove?: string): Watchdog & { mark: Env } {
  const marker = newMarker()
  return { ...startWatchdog(openPipe, `${marker}=`, folderToRemove), mark: markOf(marker) }
}

/** One watchdog for all the shells of a daemon. Their markers start with its own, and their folders are in its own. */
export interface Pack extends Watchdog {
  marker: string
  folder: string
}

export function startPack(): Pack {
  const [marker, folder] = [newMarker(), makeScratch()]
  return { ...startWatchdog(pipeOpener(), marker, folder), marker, folder }
}

/** Stands in for a watchdog of its own, and starts one only to clear up. */
export function joinPack(pack: Pack, startOwn: () => Watchdog): Watchdog {
  const groups = new Set<number>()
  function forget(group: number): void {
    groups.delete(group)
    pack.forget(group)
  }
  return {
    watch(group) {
      groups.add(group)
      pack.watch(group)
    },
    forget,
    release() {
      const own = startOwn()
      for (const group of groups) {
        own.watch(group)
        forget(group)
      }
      return own.release()
    },
  }
}
