/** Finds the skills, and settles which of them has each name. */
import { basename, dirname, join } from 'node:path'
import { homesOf, markdownAt, visibleNames } from '../../../config/library'
import type { Settings } from '../../../config/settings'
import { type Look, watched } from '../../../config/watch'
import { messageOf } from '../../../core/errors'
import type { ExtensionInfo } from '../../../core/extension'
import { isInside } from '../../../core/text'
import { BUNDLED } from '../../../extensions/skills/bundled'
import type { Skill } from '../../../extensions/skills/skill'
import { gitRoot } from '../../../host/git'
import { fileStamp, namesIn, realPath } from '../../../host/paths'
import type { Site } from '../ports'
import { type Candidate, nameOf, readSkill } from './read'

export interface Catalog {
  /** No two share a name. */
  skills: Skill[]
  /** What is on disk and is not in use, and why. */
  unused: ExtensionInfo[]
  /** The real folders in which a new file would be a skill. */
  folders: string[]
}

/** The same value, until something changes. `files` also notices edits. */
export type CatalogSource = (check: 'folders' | 'files') => Catalog

type Origin = Omit<Candidate, 'path' | 'name' | 'isCommand'>

const unusedRow = (name: string, source: string, detail: string, status: 'warn' | 'fail' = 'warn'): ExtensionInfo => ({
  kind: 'skill',
  name,
  source,
  status,
  detail,
})

/** The one that wins a name comes first: any skill beats any command. */
function candidatesOf(
  { options, plugins, warn }: Site,
  look: Look,
  { unused, folders }: Omit<Catalog, 'skills'>,
): Candidate[] {
  function enter(top: string, { plugin }: Origin): boolean {
    const real = look(top) && realPath(top)
    // A whole plugin or project is more than its skills.
    if (real && real !== plugin?.root && !isInside(real, options.cwd)) folders.push(real)
    return !!real
  }
  function skillsIn(top: string, origin: Origin): Candidate[] {
    if (!enter(top, origin)) return []
    const isItself = origin.plugin && look(join(top, 'SKILL.md'))
    return (isItself ? [top] : visibleNames(top, warn).map((name) => join(top, name))).flatMap((folder) => {
      const [path, name] = [join(folder, 'SKILL.md'), basename(folder)]
      if (look(path)) return [{ ...origin, path, name, isCommand: false }]
      if (look(folder)?.isDirectory()) {
        const near = namesIn(folder).find((each) => /^skills?\.md/i.test(each))
        if (near === 'SKILL.md') return [{ ...origin, path, name, isCommand: false }]
        unused.push(
          unusedRow(name, folder, near ? `rename ${near} to SKILL.md` : 'it has no SKILL.md', near ? 'fail' : 'warn'),
        )
      } else if (!look(folder)) unused.push(unusedRow(name, folder, 'it is a link to nothing', 'fail'))
      else if (/(?<!^readme)\.md$/i.test(name))
        unused.push(unusedRow(name, folder, 'a skill is a folder: move this to NAME/SKILL.md'))
      return []
    })
  }
  const commandsAt = (top: string, origin: Origin): Candidate[] =>
    enter(top, origin) ? markdownAt(top, look, warn).map((file) => ({ ...origin, ...file, isCommand: true })) : []

  const root = gitRoot(options.cwd) ?? options.cwd
  const homes = (options.bare ? [] : homesOf(options))
    .filter(({ folder }) => look(folder))
    .map(({ folder, ...home }) => ({ folder, origin: { ...home, anchor: home.bounds ? dirname(folder) : root } }))
  const packed = plugins.map((plugin) => ({ plugin, scope: 'plugin' as const, anchor: root }))
  return [
    ...homes.flatMap(({ folder, origin }) => skillsIn(join(folder, 'skills'), origin)),
    ...homes.flatMap(({ folder, origin }) => commandsAt(join(folder, 'commands'), origin)),
    ...packed.flatMap((origin) => origin.plugin.skills.flatMap((folder) => skillsIn(folder, origin))),
    ...packed.flatMap((origin) => origin.plugin.commands.flatMap((path) => commandsAt(path, origin))),
  ]
}

/** A usual name beats another skill's second one, except that the user's second names beat the bundled skills. */
function withOwnNames(skills: readonly Skill[], unused: ExtensionInfo[]): Skill[] {
  const owners = new Map<string, Skill>()
  const claim = (names: readonly string[], skill: Skill) => {
    for (const name of names) if (!owners.has(name)) owners.set(name, skill)
  }
  const holdsUsual = (skill: Skill) => owners.get(skill.names[0]) === skill
  for (const skill of skills) if (skill.file) claim([skill.names[0]], skill)
  for (const skill of skills) if (skill.file && skill.scope !== 'plugin' && holdsUsual(skill)) claim(skill.names, skill)
  for (const skill of skills) if (!skill.file) claim(skill.names, skill)
  for (const skill of skills) if (holdsUsual(skill)) claim(skill.names, skill)

  return skills.flatMap((skill): Skill[] => {
    const [usual] = skill.names
    const others = [...new Set(skill.names)].slice(1)
    const winner = owners.get(usual)
    if (winner === skill) return [{ ...skill, names: [usual, ...others.filter((name) => owners.get(name) === skill)] }]
    // One skill is often linked into the folders of several agents.
    if (skill.file && skill.file.real !== winner?.file?.real)
      unused.push(unusedRow(usual, skill.file.path, `not used, since ${winner?.file?.path} has the same name`))
    return []
  })
}

function overridden(skill: Skill, settings: Settings, only: readonly string[] | undefined): Skill[] {
  const value = settings.all('skillOverrides').findLast(({ name = '' }) => skill.names.includes(name))?.value
  if (value === 'off') return []
  if (only && !skill.names.some((name) => only.includes(name))) return [{ ...skill, isForModel: false }]
  if (value === 'name-only') return [{ ...skill, description: '' }]
  return [value === 'user-invocable-only' ? { ...skill, isForModel: false } : skill]
}

export function openCatalog(site: Site, mayRead: (path: string) => boolean): CatalogSource {
  const { options, store, warn } = site
  const parsed = new Map<string, { stamp: string | undefined; skill: Skill }>()

  const onDisk = watched((look): Catalog => {
    const [unused, folders]: [ExtensionInfo[], string[]] = [[], []]
    const found = candidatesOf(site, look, { unused, folders }).flatMap((candidate) => {
      const stats = look(candidate.path)
      const [key, stamp] = [`${nameOf(candidate)} ${candidate.path}`, stats && fileStamp(stats)]
      const earlier = parsed.get(key)
      if (earlier && earlier.stamp === stamp) return [earlier.skill]
      try {
        const skill = readSkill(candidate, { isTrusted: store.isTrusted, mayRead, warn })
        parsed.set(key, { stamp, skill })
        return [skill]
      } catch (error) {
        unused.push(unusedRow(nameOf(candidate), candidate.path, messageOf(error).replace(/\.$/, ''), 'fail'))
        return []
      }
    })
    return { skills: withOwnNames([...found, ...(options.bare ? [] : BUNDLED)], unused), unused, folders }
  })

  let last: { from: Catalog; settings: Settings; catalog: Catalog } | undefined
  return (check) => {
    const [from, settings] = [onDisk(check), store.current]
    if (last?.from !== from || last.settings !== settings)
      last = {
        from,
        settings,
        catalog: { ...from, skills: from.skills.flatMap((each) => overridden(each, settings, options.onlySkills)) },
      }
    return last.catalog
  }
}
