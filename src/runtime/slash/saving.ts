/** Changes a settings file for a command, and has the session read it at once. */

import type { Scope } from '../../config/settings/sources'
import { shortened } from '../../core/text'
import { userHome } from '../../host/app'
import { setSetting } from '../configure'
import type { Site } from '../extensions/ports'

export const shortPath = ({ options: { cwd, env } }: Site, path: string): string =>
  shortened(path, { cwd, home: userHome(env) })

/** Returns lines: where it went, and why it does not count, if it does not. */
export async function save(site: Site, change: { key: string; text: string; scope: Scope }): Promise<string[]> {
  const caveats: string[] = []
  const file = await setSetting(change, site.options, (caveat) => caveats.push(caveat))
  await site.store.catchUp()
  return [`Saved to ${shortPath(site, file)}.`, ...caveats]
}
