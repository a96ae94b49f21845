/** The scripts in `workflows/` under each home. */
import { realpathSync } from 'node:fs'
import { join } from 'node:path'
import { metaField } from '../../../agents/workflow/meta'
import { type Home, homesOf, readLibraryFile, visibleNames } from '../../../config/library'
import { watched } from '../../../config/watch'
import { messageOf, UserError } from '../../../core/errors'
import type { ExtensionInfo } from '../../../core/extension'
import { isInside, oneLine } from '../../../core/text'
import type { Site } from '../../extensions/ports'

export interface Saved extends Home {
  name: string
  path: string
}

/** Of two with one name, only the one that wins. No file is opened. */
export function savedWorkflows({ options, warn }: Site): () => Saved[] {
  let homes: Home[] | undefined
  const scan = watched((look) => {
    homes ??= options.bare ? [] : homesOf(options)
    const all = homes.flatMap((home) => {
      const folder = join(home.folder, 'workflows')
      const files = look(folder)?.isDirectory() ? visibleNames(folder, warn).filter((file) => /\.js$/i.test(file)) : []
      return files.map((file) => ({
        ...home,
        name: file.slice(0, -3).trim().normalize().replace(/\s+/g, '-'),
        path: join(folder, file),
      }))
    })
    return all.filter((each) => all.find(({ name }) => name === each.name) === each)
  })
  return () => scan('folders')
}

export const isUntrusted = ({ scope }: Saved, { store }: Site): boolean => scope === 'project' && !store.isTrusted()

export function readSaved(saved: Saved, site: Site): string {
  const { path, bounds } = saved
  try {
    // A link must not let a cloned repository have any file shown, or quoted in an error.
    if (bounds && isUntrusted(saved, site)) {
      const real = realpathSync(path)
      if (!isInside(realpathSync(bounds), real) || !/\.js$/i.test(real))
        throw new UserError(
          "it links to something other than one of the project's scripts. To allow that, run latigo trust",
        )
    }
    return readLibraryFile(path, undefined, { isTrusted: site.store.isTrusted, mayRead: () => true, warn: site.warn })
      .text
  } catch (error) {
    throw new UserError(`The workflow ${path} cannot be used: ${messageOf(error).replace(/\.$/, '')}.`)
  }
}

export function rowOf(saved: Saved, site: Site): ExtensionInfo {
  const row = { kind: 'workflow', name: saved.name, source: saved.path } as const
  try {
    const description = metaField(readSaved(saved, site), 'description')
    const notes = [
      description && oneLine(description, 200),
      isUntrusted(saved, site) && 'always asks, since this folder is not trusted',
    ]
    return { ...row, status: 'ok', detail: notes.filter(Boolean).join('; ') || undefined }
  } catch (error) {
    return { ...row, status: 'fail', detail: messageOf(error) }
  }
}
