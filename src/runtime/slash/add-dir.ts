/** `/add-dir`. */
import { UserError } from '../../core/errors'
import { isWithin } from '../../core/text'
import { locate } from '../../host/paths'
import type { Workings } from './workings'

export async function answer({ gate, extensions }: Workings, argument: string): Promise<string> {
  if (!argument) throw new UserError('Name the folder, as in /add-dir ../library')
  const { disk, home, working } = gate.policy()
  const folder = disk.realPath(locate(argument, { cwd: gate.folder(), home }))
  if (disk.kindOf(folder) !== 'folder') throw new UserError(`${folder} is not a folder.`)
  if (isWithin(working, folder)) return `${folder} is within the working directories already.`
  await gate.grant({ kind: 'folders', folders: [folder], scope: 'session' })
  extensions.hooks.announce('DirectoryAdded', 'slash_command', { directory: folder, source: 'slash_command' })
  return `Added ${folder}, for this session.`
}
