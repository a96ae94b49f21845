import { loadInstructions } from '../config/instructions'
import { environmentNotice, gitNotice, instructionsNotice } from '../context/notices'
import type { Notice } from '../core/entry'
import type { Env } from '../core/env'
import { gitOverview } from '../host/git'

interface Place {
  cwd: string
  env: Env
  shell: string | undefined
  bare: boolean
}

/** The notices that a run opens with. */
export async function describeSurroundings(
  { cwd, env, shell, bare }: Place,
  warn: (message: string) => void,
): Promise<Notice[]> {
  const git = await gitOverview(cwd, env)
  const instructions = bare ? undefined : loadInstructions(cwd, warn)
  const platform = `${process.platform === 'darwin' ? 'macOS' : process.platform} ${process.arch}`
  return [
    environmentNotice({ cwd, platform, shell }),
    ...(git ? [gitNotice(git)] : []),
    ...(instructions ? [instructionsNotice(instructions)] : []),
  ]
}
