/** What `@` offers. */

import { messageOf } from '../../core/errors'
import { isSameList } from '../../core/memoize'
import { shortlister } from './match'
import type { Choice } from './menu'
import type { Ports } from './ports'

const MAX_CHOICES = 50

/** In the forms that a prompt's mentions are read in. A backslash, unlike a quote, lets the user type on. */
const mentionOf = (path: string) => (/[^\S ]/.test(path) ? `@"${path}"` : `@${path.replaceAll(' ', '\\ ')}`)

/** Each file and each folder above one, from its composed spelling to the one on disk. */
function spellingsOf(files: readonly string[]): Map<string, string> {
  const paths = new Set<string>()
  for (const file of files) {
    for (let end = file.lastIndexOf('/'); end > 0; end = file.lastIndexOf('/', end - 1)) {
      const folder = file.slice(0, end + 1)
      if (paths.has(folder)) break
      paths.add(folder)
    }
    paths.add(file)
  }
  return new Map([...paths].map((path) => [path.normalize(), path]))
}

export function createFiles(ports: Ports, onChange: () => void) {
  let listed: readonly string[] = []
  let spellings = new Map<string, string>()
  let topLevel: string[] = []
  let find = (_query: string): string[] => []
  let latest = 0

  return {
    async refresh(): Promise<void> {
      const turn = ++latest
      try {
        const [files, { default: fuzzysort }] = await Promise.all([ports.files(), import('fuzzysort')])
        if (turn !== latest || isSameList(files, listed)) return
        listed = files
        spellings = spellingsOf(files)
        const names = [...spellings.keys()]
        const shortlist = shortlister(names)
        const isHidden = (name: string) => Number(name.startsWith('.'))
        topLevel = names
          .filter((name) => !/\/./.test(name))
          .sort((a, b) => isHidden(a) - isHidden(b) || (a < b ? -1 : 1))
        find = (query) =>
          fuzzysort.go(query, shortlist(query), { limit: MAX_CHOICES, threshold: 0 }).map(({ target }) => target)
        onChange()
      } catch (error) {
        ports.warn(`The project's files could not be listed: ${messageOf(error)}`)
      }
    },
    choices(typed: string): Choice[] {
      const query = typed.replace(/^"/, '').replaceAll('\\ ', ' ').normalize()
      const found = query ? find(query) : topLevel.slice(0, MAX_CHOICES)
      return [...new Set(spellings.has(query) ? [query, ...found] : found)].map((name) => ({
        label: name,
        word: mentionOf(spellings.get(name) ?? name),
        isWhole: !name.endsWith('/'),
        submits: name === query,
      }))
    },
  }
}
