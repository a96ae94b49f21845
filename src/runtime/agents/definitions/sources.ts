/** Finds the custom agents: in folders, in plugins and in `--agents`. */
import { basename, join, resolve } from 'node:path'
import { parseJsonObject } from '../../../config/jsonc'
import { homesOf, markdownAt, type Reading, readLibraryFile } from '../../../config/library'
import { readUserFile } from '../../../config/user-file'
import type { Look } from '../../../config/watch'
import type { AgentDefinition } from '../../../core/agent'
import { messageOf } from '../../../core/errors'
import type { Plugin } from '../../../core/extension'
import { isInside } from '../../../core/text'
import { realPath } from '../../../host/paths'
import type { Site } from '../../extensions/ports'
import { asMarkdown, readDefinition } from './read'

/** The one that wins a name comes first. */
export const SCOPES = ['managed', 'flag', 'project', 'user', 'plugin'] as const

interface Origin {
  scope: (typeof SCOPES)[number]
  /** For a project's, its root. */
  bounds?: string
  plugin?: Plugin
}

export type Found = Pick<Origin, 'scope'> &
  ({ definition: AgentDefinition } | { name: string; source: string; fault: string })

/** A broken one goes by the name in its header, if it has one. */
function attempt({ scope, plugin }: Origin, source: string, fallback: string, load: () => string): Found {
  let text = ''
  try {
    text = load()
    return { scope, definition: readDefinition(text, source, plugin) }
  } catch (error) {
    const own = /^name: *["']?([^"'\n]{1,64})/m.exec(text)?.[1]?.trim().normalize() || fallback
    const name = plugin ? `${plugin.name}:${own}` : own
    return { scope, name, source, fault: messageOf(error).replace(/\.$/, '') }
  }
}

/** It throws if the whole cannot be read, since the user asked for these just now. */
export function fromFlag({ agents: given, cwd }: Site['options']): Found[] {
  if (given === undefined) return []
  const isInline = /^\s*[{[]/.test(given)
  const source = isInline ? '--agents' : resolve(cwd, given)
  const entries = parseJsonObject(isInline ? given : readUserFile(source, 'the --agents file'), source)
  return Object.entries(entries).map(([name, entry]) =>
    attempt({ scope: 'flag' }, source, name, () => asMarkdown(name, entry)),
  )
}

/** `obeyed` are the real paths of the files and folders whose names do not protect them already. */
export function fromFiles(
  { options, plugins }: Site,
  look: Look,
  reading: Reading,
): { found: Found[]; obeyed: string[] } {
  const tops: (Origin & { top: string })[] = [
    ...(options.bare ? [] : homesOf(options)).map(({ folder, ...home }) => ({ ...home, top: join(folder, 'agents') })),
    ...plugins.flatMap((plugin) => plugin.agents.map((top) => ({ scope: 'plugin' as const, plugin, top }))),
  ].filter(({ top }) => look(top))
  const files = tops.flatMap((origin) =>
    markdownAt(origin.top, look, reading.warn)
      .filter(({ path }) => !/^readme\.md$/i.test(basename(path)))
      .map((file) => ({ ...origin, ...file })),
  )
  const found = files.map(({ name, path, ...origin }) =>
    attempt(origin, path, name, () => readLibraryFile(path, origin.bounds, reading).text),
  )
  const obeyed = [...tops.map(({ top }) => top), ...files.filter(({ path }) => look(path)).map(({ path }) => path)]
    .map((path) => realPath(path))
    .filter((real) => !/\/\.(claude|latigo)\/(agents|plugins)(\/|$)/.test(real) && !isInside(real, options.cwd))
  return { found, obeyed }
}
