/** Where an agent works: its folder, the platform and the state of git. */
import { existsSync } from 'node:fs'
import { environmentNotice, gitNotice } from '../context/notices'
import type { Conversation } from '../core/conversation'
import type { Notice } from '../core/entry'
import type { Env } from '../core/env'
import { gitOverview } from '../host/git'

export function placeNotice(cwd: string, shell: string | undefined): Notice {
  const platform = `${process.platform === 'darwin' ? 'macOS' : process.platform} ${process.arch}`
  return environmentNotice({ cwd, platform, shell })
}

/** For the notices that a run opens with. git is asked at once, so that it answers while the session loads. */
export function lookAround(cwd: string, env: Env): (shell: string | undefined) => Promise<Notice[]> {
  const overview = gitOverview(cwd, env).catch(() => undefined)
  return async (shell) => {
    const git = await overview
    return [placeNotice(cwd, shell), ...(git ? [gitNotice(git)] : [])]
  }
}

/** Where the shell has moved to, while that folder exists. */
export const workingDirectory = ({ cwd }: Conversation, start: string): string => (cwd && existsSync(cwd) ? cwd : start)
