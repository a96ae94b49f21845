/** A bare remote, machines that have cloned it, and workers on them. */
import { execFileSync } from 'node:child_process'
import { mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import type { NewTask } from '../../../src/core/board'
import { openBoard, repositoryAt } from '../../../src/jobs/board'
import type { Bench } from '../../part'
import { cleanEnv, type Seat, SYSTEM_PATH } from '../../support/process'
import { commitAll, makeProject, newSeat } from '../../support/workspace'

export interface Machine extends Seat {
  env: Record<string, string>
}

export const git = (cwd: string, ...args: string[]): string =>
  execFileSync('git', args, { cwd, env: { PATH: SYSTEM_PATH, GIT_CONFIG_NOSYSTEM: '1' }, stdio: 'pipe' })
    .toString()
    .trim()

export function newRemote({ scratch }: Bench): string {
  const [project, remote] = [makeProject(scratch, 20), mkdtempSync(join(scratch, 'remote-'))]
  commitAll(project)
  git(scratch, 'clone', '--bare', project, remote)
  return remote
}

/** Without a database's address, its board is in SQLite. */
export function newMachine(bench: Bench, remote: string, url: string | undefined): Machine {
  const seat = newSeat(bench, bench.latigo, mkdtempSync(join(bench.scratch, 'clone-')))
  git(seat.cwd, 'clone', '--no-local', remote, '.')
  return { ...seat, env: { ...cleanEnv(seat), ...(url && { LATIGO_DATABASE_URL: url }) } }
}

/** The machine's board, with these tasks on it. */
export async function boardWith({ cwd, env }: Machine, tasks: Omit<NewTask, 'base' | 'origin'>[]) {
  const { repo, head } = await repositoryAt(cwd, env)
  const [board, base] = [await openBoard(env), await head()]
  await board.add(
    repo,
    tasks.map((task) => ({ ...task, base, origin: 'owner' })),
  )
  return { board, repo, [Symbol.asyncDispose]: board.close }
}

export function startWorker({ agent, cwd, env, signal }: Machine, modelUrl: string, flags: string[]) {
  const child = Bun.spawn(
    [agent.executable, 'worker', '--model', 'claude-sonnet-4-6', ...flags, '--allowedTools', 'Bash'],
    {
      cwd,
      env: { ...env, ...agent.setup(modelUrl).env },
      stdio: ['ignore', 'pipe', 'pipe'],
      signal,
      killSignal: 'SIGKILL',
    },
  )
  let output = ''
  const read = async (stream: ReadableStream<Uint8Array>) => {
    for await (const bytes of stream) output += Buffer.from(bytes).toString()
  }
  void Promise.all([read(child.stdout), read(child.stderr)])
  return { child, output: () => output }
}
