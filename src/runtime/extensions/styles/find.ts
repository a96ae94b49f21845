/** The output styles that there are. */
import { join } from 'node:path'
import { parseFrontmatter } from '../../../config/frontmatter'
import { homesOf, markdownAt, type Reading, readLibraryFile } from '../../../config/library'
import type { Look } from '../../../config/watch'
import { messageOf, UserError } from '../../../core/errors'
import type { ExtensionInfo, Plugin } from '../../../core/extension'
import { oneLine } from '../../../core/text'
import { BUILT_IN, type Style } from '../../../extensions/styles/built-in'
import type { Site } from '../ports'

const FIELDS = ['name', 'description', 'keep-coding-instructions']

export interface Styles {
  /** The one that wins a name comes first. */
  styles: Style[]
  broken: ExtensionInfo[]
}

interface Candidate {
  path: string
  name: string
  bounds?: string | undefined
  plugin?: Plugin
}

function readStyle({ path, name, bounds, plugin }: Candidate, reading: Reading): Style {
  const header = parseFrontmatter(readLibraryFile(path, bounds, reading).text, FIELDS)
  const text = header.body.trim()
  if (!text) throw new UserError('it has no text')
  const { problems, unknown } = header
  if (unknown.length > 0) problems.push(`Latigo has no field ${unknown.join(', ')}`)
  const own = header.text('name') ?? name
  return {
    names: plugin ? [`${plugin.name}:${own}`, `${plugin.name}:${name}`, own] : [own, name],
    description: oneLine(header.text('description') ?? text, 100),
    text: plugin?.expand(text) ?? text,
    keepsCodingInstructions: header.flag('keep-coding-instructions', true) ?? false,
    file: { path, problems },
  }
}

export function findStyles(site: Site, look: Look, mayRead: Reading['mayRead']): Styles {
  const { options, plugins, store, warn } = site
  const homes = options.bare ? [] : homesOf(options)
  const broken: ExtensionInfo[] = []
  const readAll = (top: string, origin: Pick<Candidate, 'bounds' | 'plugin'>) =>
    markdownAt(top, look, warn).flatMap((file) => {
      try {
        return readStyle({ ...file, ...origin }, { isTrusted: store.isTrusted, mayRead, warn })
      } catch (error) {
        const detail = messageOf(error).replace(/\.$/, '')
        broken.push({ kind: 'output style', name: file.name, source: file.path, status: 'fail', detail })
        return []
      }
    })
  // Unlike a skill, a project's style beats the user's, as its settings do.
  const styles = [
    ...['managed', 'project', 'user']
      .flatMap((scope) => homes.filter((home) => home.scope === scope))
      .flatMap(({ folder, bounds }) => readAll(join(folder, 'output-styles'), { bounds })),
    ...BUILT_IN,
    ...plugins.flatMap((plugin) => plugin.outputStyles.flatMap((path) => readAll(path, { plugin }))),
  ]
  return { styles: styles.filter((style) => styleNamed(styles, style.names[0]) === style), broken }
}

const folded = (name: string) => name.normalize().trim().toLowerCase()

export const styleNamed = (styles: readonly Style[], name: string): Style | undefined =>
  styles.find(({ names }) => names.some((each) => folded(each) === folded(name)))
