/** Commits and removes the worktrees of workers that have died. */
import { messageOf } from '../core/errors'
import type { Stay } from '../runtime'
import { commitIn } from './commit'
import type { Worker } from './ports'

/** As `openWorkspace` names them. */
const NAME = /^task-[\da-f]{8}-\d+$/

export async function sweep({ site, warn }: Worker): Promise<void> {
  for (const name of (await site.abandoned()).filter((each) => NAME.test(each))) {
    let stay: Stay | undefined
    try {
      stay = await site.enter(name, 'HEAD')
      await commitIn(site, stay, 'Keep what a worker left behind')
      await stay.remove({ keepsBranch: true })
    } catch (error) {
      warn(`The worktree ${stay?.worktree.path ?? name} is kept: ${messageOf(error)}`)
    } finally {
      stay?.end()
    }
  }
}
