/** The disk of one run: a plain folder, or a small tmpfs that only that run can see. */
import { readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs'
import { codeOf } from '../../../src/core/errors'
import { SYSTEM_PATH } from '../../support/process'

const BYTES = 2 ** 21
const PAGE = 4096

export interface Disk extends Disposable {
  /** The folder, as the benchmark reaches it. */
  outside: string
  /** Goes ahead of a command that is to see it. */
  enter: string[]
  fill(pagesLeft: number): void
  free(): void
}

export const plainDisk = (folder: string): Disk => ({
  outside: folder,
  enter: [],
  fill() {},
  free() {},
  [Symbol.dispose]() {},
})

export async function smallDisk(folder: string): Promise<Disk> {
  // The mount lasts as long as this process, which ends with its input.
  const script = `mount -t tmpfs -o size=${BYTES} small "$0" && echo && exec cat`
  const keeper = Bun.spawn(['unshare', '--map-root-user', '--mount', 'sh', '-c', script, folder], {
    env: { PATH: SYSTEM_PATH },
    stdio: ['pipe', 'pipe', 'pipe'],
  })
  if ((await keeper.stdout.getReader().read()).done)
    throw new Error(`Cannot mount a private tmpfs: ${await keeper.stderr.text()}`)
  const outside = `/proc/${keeper.pid}/root${folder}`
  const filler = `${outside}/filler`
  return {
    outside,
    enter: ['nsenter', `--target=${keeper.pid}`, '--user', '--mount', '--preserve-credentials'],
    fill(pagesLeft) {
      try {
        writeFileSync(filler, Buffer.alloc(BYTES))
      } catch (error) {
        if (codeOf(error) !== 'ENOSPC') throw error
      }
      truncateSync(filler, readFileSync(filler).length - pagesLeft * PAGE)
    },
    free: () => rmSync(filler, { force: true }),
    [Symbol.dispose]: () => keeper.kill(),
  }
}
