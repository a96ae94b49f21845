/** The topic files, with their headers. */
import { join } from 'node:path'
import { setImmediate as giveWay } from 'node:timers/promises'
import { messageOf } from '../../core/errors'
import { oneLine } from '../../core/text'
import { namesIn, statPath } from '../../host/paths'
import { splitHeader } from '../frontmatter'
import { readMemoryFile } from './files'
import { INDEX, type MemoryFolders } from './folders'

export interface Topic {
  path: string
  /** Its file name, with a prefix if it is Claude Code's. */
  id: string
  name: string
  description: string
  changed: number
}

/** Without a header, the first line stands in. */
function headerOf(text: string): Pick<Topic, 'name' | 'description'> {
  const { header, body } = splitHeader(text)
  // Not read as YAML, since models write colons in a description without quoting it.
  const field = (key: string) =>
    (new RegExp(`^${key}: *(?:[>|]-? *$)?(.*(?:\\n[ \\t].*)*)`, 'm').exec(header)?.[1] ?? '')
      .trim()
      .replace(/^(["'])(.*)\1$/s, '$2')
  const firstLine = /[^\s#].*/.exec(body)?.[0] ?? ''
  return { name: oneLine(field('name'), 60), description: oneLine(field('description') || firstLine, 200) }
}

/** Newest first. Empty and bad files are left out. */
export async function listTopics(
  { own, claude }: MemoryFolders,
  isWanted: (path: string) => boolean,
  warn: (message: string) => void,
): Promise<Topic[]> {
  const topics: Topic[] = []
  for (const folder of new Set([own, claude]))
    for (const file of namesIn(folder).sort()) {
      const path = join(folder, file)
      if (file === INDEX || !/^[^.].*\.md$/i.test(file) || !isWanted(path)) continue
      await giveWay() // A turn may be running.
      try {
        const text = readMemoryFile(path, warn)
        const id = folder === own ? file : `claude-code/${file}`
        if (text) topics.push({ path, id, ...headerOf(text), changed: statPath(path)?.mtimeMs ?? 0 })
      } catch (error) {
        warn(messageOf(error))
      }
    }
  return topics.sort((a, b) => b.changed - a.changed)
}
