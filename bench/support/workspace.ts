/** The folders that agents work in. */
import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, utimesSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Agent } from './agents'
import { type Seat, SYSTEM_PATH } from './process'

const LINES = 24

export function put(path: string, content: string): void {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, content)
}

/** Twenty files to a folder, and fifty folders to a package. */
export const sourcePath = (file: number) => `p${Math.floor(file / 1000)}/d${Math.floor(file / 20) % 50}/f${file}.ts`

const symbol = (file: number, line: number) => `item_${file}_${line}`

/** Found on the file's last line, and nowhere else. */
export const proofOf = (file: number) => symbol(file, LINES - 1)

/** The files are a day old, as in a real checkout: git must reread one that is as new as its index. */
export function makeProject(scratch: string, files: number): string {
  const root = mkdtempSync(join(scratch, 'project-'))
  const yesterday = new Date(Date.now() - 86_400_000)
  for (let file = 0; file < files; file++) {
    const path = join(root, sourcePath(file))
    put(
      path,
      Array.from({ length: LINES }, (_, line) => `export const ${symbol(file, line)} = ${file + line}\n`).join(''),
    )
    utimesSync(path, yesterday, yesterday)
  }
  return root
}

/** Leaves the objects packed, as a clone does, and git with no housekeeping to do in the background. */
export function commitAll(root: string): void {
  const env = { PATH: SYSTEM_PATH, GIT_CONFIG_NOSYSTEM: '1' }
  const git = (...args: string[]) => execFileSync('git', args, { cwd: root, env, stdio: 'pipe' })
  git('init', '--quiet')
  git('config', 'gc.auto', '0')
  git('config', 'maintenance.auto', 'false')
  git('add', '--all')
  git('-c', 'user.name=bench', '-c', 'user.email=bench@localhost', 'commit', '--quiet', '--message=Start')
  git('repack', '-a', '-d', '-q', '--window=0')
}

/** Or the kernel would still be writing the fixtures out during the measurement. */
export const flushDisk = (): void => void execFileSync('sync')

export function newSeat(
  { scratch, signal }: { scratch: string; signal: AbortSignal },
  agent: Agent,
  cwd: string,
): Seat {
  const home = mkdtempSync(join(scratch, 'home-'))
  mkdirSync(join(home, 'tmp'))
  return { agent, home, cwd, signal }
}
