import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { FileState } from '../../src/core/change'
import { openCheckpoints } from '../../src/session/checkpoints'
import type { Difference } from '../../src/session/checkpoints/difference'
import { afterThisTest } from '../support/setup'
import { scratchFolder } from '../support/system'

type Limits = { storeBytes?: number; fileBytes?: number }

export const file = (text: string, mode = 0o666 & ~process.umask()): FileState => ({
  type: 'file',
  mode,
  size: Buffer.byteLength(text),
  content: createHash('sha256').update(text).digest('hex'),
})

export const changesIn = (s: { logEntries(): any[] }) => s.logEntries().filter(({ kind }) => kind === 'changes')

/** `+` created, `-` deleted, `~` changed, `?` a gap. */
export const summary = ({ files, gaps = [] }: Pick<Difference, 'files'> & Partial<Difference>) => [
  ...files.map(({ path, before, after }) => (before ? (after ? '~' : '-') : '+') + path),
  ...gaps.map(({ path }) => `?${path}`),
]

export function open(root: string, home: string, limits: Limits = {}) {
  const checkpoints = openCheckpoints({
    store: join(home, '.latigo/checkpoints'),
    root,
    limits: { storeBytes: 1e9, fileBytes: 5e6, ...limits },
    env: { PATH: process.env.PATH, HOME: home },
  })
  afterThisTest(checkpoints.close)
  return checkpoints
}

/** A folder and its store. With `isLarge`, it has enough files to be watched, and for git's objects to be used. */
export function workspace(
  files: Record<string, string | Uint8Array> = {},
  { isLarge = false, ...limits }: Limits & { isLarge?: boolean } = {},
) {
  const scratch = scratchFolder()
  const [root, home] = [join(scratch, 'repo'), join(scratch, 'home')]
  mkdirSync(root)
  function write(path: string, data: string | Uint8Array) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), data)
  }
  for (const [path, data] of Object.entries(files)) write(path, data)
  if (isLarge) for (let index = 0; index < 1600; index++) write(`bulk/${index}`, 'filler')

  const who = Object.fromEntries(
    ['AUTHOR', 'COMMITTER'].flatMap((role) => [
      [`GIT_${role}_NAME`, 'T'],
      [`GIT_${role}_EMAIL`, 't@example.com'],
    ]),
  )
  const env = { PATH: process.env.PATH, HOME: home, ...who }
  const sh = (script: string) => execFileSync('bash', ['-ec', script], { cwd: root, env, stdio: 'pipe' }).toString()
  const checkpoints = open(root, home, limits)
  function step(action: string | (() => void), using = checkpoints) {
    const { compare } = using.take({ isOpen: true, named: [] })
    if (typeof action === 'string') sh(action)
    else action()
    return compare()
  }
  return {
    root,
    home,
    store: join(home, '.latigo/checkpoints'),
    write,
    sh,
    checkpoints,
    step,
    reopen: () => open(root, home, limits),
  }
}
