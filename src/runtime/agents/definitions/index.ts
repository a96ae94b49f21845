/** The kinds of agent that a session has. Their files are read when first needed, and again when they change. */
import { watched } from '../../../config/watch'
import type { AgentDefinition } from '../../../core/agent'
import { UserError } from '../../../core/errors'
import { withoutRepeats } from '../../../core/event'
import type { ExtensionInfo } from '../../../core/extension'
import { clip, listOf } from '../../../core/text'
import type { Site } from '../../extensions/ports'
import { builtInKinds } from './built-in'
import { type Chosen, choose, isNamed } from './choose'
import { fromFiles, fromFlag } from './sources'

export interface Definitions {
  /** The `folders` check is quicker, and misses an edit made in place. */
  all(check?: 'folders' | 'files'): AgentDefinition[]
  /** Throws, and says what there is. */
  find(name: string): AgentDefinition
  /** Those that are broken, or have lost their name to another. */
  unused(): ExtensionInfo[]
  /** Real paths that hold agents, as last seen. Their hooks run, so they are protected as settings are. */
  obeyed(): readonly string[]
}

export function openDefinitions(site: Site, mayRead: (path: string) => boolean): Definitions {
  const { options, store } = site
  const warn = withoutRepeats(site.warn)
  const [given, builtIn] = [fromFlag(options), builtInKinds(options.env)]
  const onDisk = watched((look) => fromFiles(site, look, { isTrusted: store.isTrusted, mayRead, warn }))
  let last: (Chosen & { from: ReturnType<typeof onDisk>; isTrusted: boolean }) | undefined

  function current(check: 'folders' | 'files' = 'files'): Chosen {
    const from = onDisk(check)
    const isTrusted = from.found.some(({ scope }) => scope === 'project') && store.isTrusted()
    if (last?.from === from && last.isTrusted === isTrusted) return last
    last = { ...choose([...given, ...from.found], builtIn, isTrusted), from, isTrusted }
    for (const { name, source, status, detail } of last.unused)
      if (status === 'fail') warn(`The agent ${name}, in ${source}, was not loaded: ${detail}.`)
    return last
  }

  return {
    all: (check) => current(check).kinds,
    unused: () => current().unused,
    obeyed: () => last?.from.obeyed ?? [],
    find(wanted) {
      const { kinds, unused } = current()
      const found = kinds.find((kind) => isNamed(kind, wanted))
      if (found) return found
      const broken = unused.find(({ name }) => name === wanted)
      const cause = broken
        ? `The agent ${wanted}, in ${broken.source}, was not loaded: ${broken.detail}.`
        : `There is no agent type "${clip(wanted, 80)}".`
      const names = kinds.map(({ name }) => name)
      throw new UserError(`${cause} The types are: ${listOf(names, 100)}.`)
    },
  }
}
