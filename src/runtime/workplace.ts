/** A stored session, locked and with its checkpoints, for a command that changes it without a model. */
import { dirname } from 'node:path'
import { openSettings } from '../config/settings'
import type { SettingsRequest } from '../config/settings/sources'
import { UserError } from '../core/errors'
import { projectFolder } from '../host/app'
import { folderOf, requireSession } from '../session/catalog'
import { openLog } from '../session/log'
import { openCheckpointStore } from './checkpoints'
import { settleCrash } from './reopen'
import type { Workplace } from './undo'

export { listPrompts, previewRedo, previewUndo, rewindPoints } from './undo'
export { excerpt, patchOf, previewHunks, previewLines, section, shown } from './undo-preview'

export async function openWorkplace(
  request: SettingsRequest,
  key: string | undefined,
  warn: (message: string) => void,
): Promise<Workplace & Disposable> {
  const { env, cwd } = request
  const place = requireSession(env, cwd, key)
  if (dirname(place.log) !== projectFolder(env, cwd))
    throw new UserError(
      `The session ${place.id} belongs to ${folderOf(place) ?? 'another folder'}. Run this there, or if the folder has moved here: latigo sessions adopt ${place.id}`,
    )
  // What is said of permissions and hooks has no bearing here.
  const { current: settings } = await openSettings(request, () => {})
  using stack = new DisposableStack()
  const log = stack.adopt(openLog({ place, cwd, source: place }), ({ close }) => close())
  const store = stack.adopt(await openCheckpointStore({ settings, env, cwd, warn }), ({ close }) => close())
  if (log.recovery) warn(log.recovery.message)
  await settleCrash({ log, place, warn }, async () => store)
  const held = stack.move()
  return { log, place, root: cwd, store, [Symbol.dispose]: () => held.dispose() }
}
