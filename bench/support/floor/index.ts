/** What the runtime and the system cost by themselves. It runs beside the peers, and is never taken for one. */
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { type Agent, latigoAt } from '../agents'

export const FLOOR = 'floor'

/** Compiles a program with nothing but Bun, and returns the executable. */
export function compileBare(source: string, scratch: string): string {
  const flags = ['--compile', '--bytecode', '--format=esm', `--outfile=${FLOOR}`]
  execFileSync(process.execPath, ['build', source, ...flags], { cwd: scratch, env: {}, stdio: 'pipe' })
  return join(scratch, FLOOR)
}

export const floorAgent = (scratch: string): Agent => ({
  ...latigoAt(compileBare(join(import.meta.dir, 'program.ts'), scratch)),
  name: FLOOR,
})
