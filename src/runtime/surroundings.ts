import { environmentNotice, gitNotice } from '../context/notices'
import type { Notice } from '../core/entry'
import type { Env } from '../core/env'
import { gitOverview } from '../host/git'

interface Place {
  cwd: string
  env: Env
  shell: string | undefined
}

/** The notices that a run opens with. */
export async function describeSurroundings({ cwd, env, shell }: Place): Promise<Notice[]> {
  const git = await gitOverview(cwd, env)
  const platform = `${process.platform === 'darwin' ? 'macOS' : process.platform} ${process.arch}`
  return [environmentNotice({ cwd, platform, shell }), ...(git ? [gitNotice(git)] : [])]
}
