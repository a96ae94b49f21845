/** Where an agent works: its folder, the platform and the state of git. */
import { existsSync } from 'node:fs'
import { environmentNotice, gitNotice } from '../context/notices'
import type { Conversation } from '../core/conversation'
import type { Notice } from '../core/entry'
import type { Env } from '../core/env'
import { askForOverview, isLargeRepository } from '../host/git'

export function placeNotice(cwd: string, shell: string | undefined): Notice {
  const platform = `${process.platform === 'darwin' ? 'macOS' : process.platform} ${process.arch}`
  return environmentNotice({ cwd, platform, shell })
}

export interface Look {
  /** To be awaited before other work, so that git runs beside that. */
  asked: Promise<unknown>
  notices(shell: string | undefined): Promise<Notice[]>
}

/**
 * For the notices that a run opens with. git is asked at once, so that it answers while the session loads.
 * In a large repository nothing waits for it, and its notice joins the first step after its answer.
 */
export function lookAround(cwd: string, env: Env): Look {
  const isLarge = isLargeRepository(cwd)
  const asked = askForOverview(cwd, env, isLarge).catch(() => undefined)
  let git: Notice[] | undefined
  let isLate = false
  const answered = asked.then(async (asking) => {
    git = asking ? [gitNotice(await asking.answer, isLate)] : []
  })
  return {
    asked,
    async notices(shell) {
      if (!isLarge) await answered
      isLate = !git
      return [placeNotice(cwd, shell), ...(git ?? [])]
    },
  }
}

/** Where the shell has moved to, while that folder exists. */
export const workingDirectory = ({ cwd }: Conversation, start: string): string => (cwd && existsSync(cwd) ? cwd : start)
