/** Skills and command files: a list for the model, the Skill tool, and a slash command each. */
import * as z from 'zod/mini'
import type { Notice } from '../../../core/entry'
import { UserError } from '../../../core/errors'
import { withoutRepeats } from '../../../core/event'
import type { ExtensionInfo } from '../../../core/extension'
import { oneLine } from '../../../core/text'
import type { Tool } from '../../../core/tool'
import { budgetFor, search } from '../../../extensions/skills/listing'
import { isForked, type Skill } from '../../../extensions/skills/skill'
import description from '../../../extensions/skills/tool.md' with { type: 'text' }
import { mayShow } from '../../../permissions/decide'
import { defineTool, nonEmpty, optional } from '../../../tools/define'
import { typeNames } from '../../agents/role'
import type { LocalCommand, SlashCommand } from '../../slash/command'
import type { Equipment, Extension, Host, Site } from '../ports'
import { type Catalog, type CatalogSource, openCatalog } from './catalog'
import { type VettedCatalog, vetted } from './changes'
import type { Invoker, Request } from './invoke'
import { openLoans } from './loans'
import { effectsOf, isAlwaysListed, openOffers, TOOL } from './offers'
import { withheldFrom } from './trust'

/** Tells the user of what is broken, and the gate of the files, whenever they change. */
function announced(host: Host): CatalogSource {
  const source = openCatalog(host, (path) => mayShow(host.gate.policy(), path))
  let last: Catalog | undefined
  return (check) => {
    const catalog = source(check)
    if (catalog === last) return catalog
    last = catalog
    for (const { name, source, status, detail } of catalog.unused)
      if (status === 'fail') host.warn(`The skill ${name}, in ${source}, was not loaded: ${detail}.`)
    const files = catalog.skills.flatMap(({ file }) => file ?? [])
    host.gate.setSkillFiles({
      readable: files.flatMap(({ real, folder }) => (folder ? [folder, real] : [real])),
      obeyed: [...catalog.folders, ...files.map(({ real }) => real)],
    })
    return catalog
  }
}

const find = (skills: Skill[], name: string) => skills.find(({ names }) => names.includes(name))

/** For the child that runs a forked skill. Its hooks may be guards, so it is not resumed without them. */
function addOwnHooks(child: Host, skills: () => Skill[]): void {
  const name = child.self?.skill
  if (!name) return
  const skill = find(skills(), name)
  if (!skill?.file) throw new UserError(`This agent ran the skill ${name}, which is no longer there. Start another.`)
  const { path, powers, plugin } = skill.file
  if (powers.hooks && !withheldFrom(skill, child)) child.addHooks({ file: path, entries: powers.hooks }, plugin)
}

/** What one agent has of the skills. */
function equip(host: Host, catalog: VettedCatalog) {
  const [offers, loans, hooked] = [openOffers(host), openLoans(host), new Set<string>()]
  let bash: Tool | undefined
  const invoker = (): Invoker => ({ host, loans, bash, hooked, hasTool: offers.hasTool() })
  const load = async (request: Request): Promise<Notice[]> => (await import('./invoke')).invoke(invoker(), request)

  function forModel(skills: Skill[], asked: string): Skill {
    const skill = find(skills, asked.trim().replace(/^\//, '').normalize())
    if (skill?.isForModel) return skill
    if (skill) throw new Error(`Only the user can start ${skill.names[0]}, by typing /${skill.names[0]}.`)
    const near = search(offers.loadable(skills), asked)
    throw new Error([`No skill is named "${asked}".${near.length > 0 ? ' The nearest:' : ''}`, ...near].join('\n'))
  }

  const tool = defineTool({
    name: TOOL,
    description,
    input: () => ({ skill: nonEmpty(), args: optional(z.string()) }),
    effects({ skill: asked, args }) {
      const skill = forModel(catalog.expected('files'), asked)
      const [effects, type] = [effectsOf(skill, host, args?.trim()), skill.file?.agent]
      const agents = type ? typeNames(host.definitions.find(type)) : []
      return [...effects, ...agents.map((agent) => ({ kind: 'spawn' as const, agent }))]
    },
    async run({ skill: asked, args = '' }, { signal, callId }) {
      const skill = forModel((await catalog.refresh('files')).skills, asked)
      const request = { skill, argument: args.trim(), signal }
      if (isForked(skill)) return (await import('./fork')).forkForModel(invoker(), { ...request, skill, callId })
      // A tool's result is only data to the model, so the instructions come as a notice.
      for (const each of await load(request)) host.notify(each)
      const [commandName] = skill.names
      return { content: `Loaded ${commandName}. Its text follows.`, details: { success: true, commandName } }
    },
  })

  const equipment: Equipment = {
    tools: [tool],
    // Inline commands run through the session's own Bash, if it has one.
    wrap(each) {
      if (each.name === 'Bash') bash = each
      return each
    },
    ready: async () => void (await catalog.refresh(host.log.conversation.isMidTurn ? 'folders' : 'files')),
    notices() {
      if (!host.log.conversation.isMidTurn) loans.endEarlier()
      return offers.notices(catalog.inForce().skills)
    },
  }
  return { equipment, offers, load, invoker }
}

export async function openSkills(session: Host): Promise<Extension> {
  if (session.options.noSkills)
    return {
      forChild(child) {
        addOwnHooks(child, () => [])
        return {}
      },
    }
  const host = { ...session, warn: withoutRepeats(session.warn) }
  const closing = new AbortController()
  const catalog = vetted(host, announced(host), closing.signal)
  const { equipment, offers, load, invoker } = equip(host, catalog)

  const changed = (name: string) => new UserError(`/${name} has changed, and can no longer be run. See /skills.`)

  /** It runs between turns, where Escape can stop it. */
  const forkedCommand = (name: string): LocalCommand => ({
    names: [name],
    summary: '',
    argument: '[arguments]',
    async *run(argument, turn) {
      const skill = find((await catalog.refresh('files')).skills, name)
      if (!skill?.isForUser || !isForked(skill)) throw changed(name)
      return yield* (await import('./fork')).forkForUser(invoker(), { skill, argument }, turn)
    },
  })

  const commandFor = ({ names, summary, hint }: Skill): SlashCommand => ({
    names,
    summary: oneLine(summary, 100),
    ...(hint && { argument: oneLine(hint, 100) }),
    isSkill: true,
    instead: () => (find(catalog.expected('files'), names[0])?.file?.agent ? forkedCommand(names[0]) : undefined),
    async expand(argument, typed) {
      // The file may have been edited since it was listed.
      const skill = find((await catalog.refresh('files')).skills, names[0])
      if (!skill?.isForUser || skill.file?.agent) throw changed(names[0])
      return load({ skill, argument, typed, signal: closing.signal })
    },
  })

  async function report(): Promise<ExtensionInfo[]> {
    const now = await catalog.refresh('files')
    const listed = offers.hasTool() ? offers.loadable(now.skills).filter(isAlwaysListed) : []
    return (await import('./report')).rowsOf(host, now, listed, offers.budget())
  }

  const overview: SlashCommand = {
    names: ['skills', 'reload-skills'],
    summary: 'list the skills, their cost, and what was not understood',
    answer: async () => (await import('./report')).overview(host, await report()),
  }

  return {
    ...equipment,
    forChild(child) {
      addOwnHooks(child, () => catalog.inForce().skills)
      return equip(child, catalog).equipment
    },
    commands: () => [
      overview,
      ...catalog
        .expected('folders')
        .filter(({ isForUser }) => isForUser)
        .map(commandFor),
    ],
    report,
    close: () => closing.abort(),
  }
}

export async function inspectSkills(site: Site): Promise<ExtensionInfo[]> {
  if (site.options.noSkills) return []
  const catalog = openCatalog(site, () => true)('files')
  return (await import('./report')).rowsOf(site, catalog, catalog.skills.filter(isAlwaysListed), budgetFor())
}
