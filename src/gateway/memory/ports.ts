import { join } from 'node:path'
import { projectFolder } from '../../host/app'
import type { loadMemoryKit } from '../../runtime'
import { workspaceOf } from '../outfit'
import type { Gateway } from '../ports'

export const DAY_MS = 86_400_000

/** What the daemon and the subcommands both have. */
export interface Desk extends Pick<Gateway, 'env' | 'base' | 'config' | 'store'> {
  kit: Awaited<ReturnType<typeof loadMemoryKit>>
}

export const memoryFolderOf = (desk: Desk, agent: string): string =>
  join(projectFolder(desk.env, workspaceOf(desk, agent)), 'memory')
