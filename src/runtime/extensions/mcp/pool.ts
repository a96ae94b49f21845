/** The servers of a session that a program drives. It may replace those that it brought, so each is joined by itself. */
import type { JsonObject } from '../../../core/content'
import { prefixOf } from '../../../extensions/mcp/names'
import { resourceTools } from '../../../extensions/mcp/resources'
import type { SlashCommand } from '../../slash/command'
import type { Equipment, Host } from '../ports'
import { memberNamed } from './describe'
import type { SessionMcp } from './index'
import { isServerDenied } from './offers'
import { type Member, type Roster, rosterOf, statusOf, summaryOf } from './roster'

export interface Pool {
  roster: Roster
  /** Puts these entries in the place of the servers that the program has brought so far. */
  replace(entries: JsonObject): Promise<{ added: string[]; removed: string[]; errors: Record<string, string> }>
}

const isBrought = ({ scope }: Member) => scope === 'flag'
const isSame = (a: Member, b: Member) => !!a.config && JSON.stringify(a.config) === JSON.stringify(b.config)

export async function openPool(host: Host, roster: Roster, command: SlashCommand): Promise<SessionMcp> {
  const parts = new Map<Roster, SessionMcp>()
  const partOf = (member: Member) => [...parts].find(([{ members }]) => members.includes(member))
  let isClosed = false
  let replacing: Promise<unknown> = Promise.resolve()

  async function add(group: Roster): Promise<void> {
    const part = await (await import('./session')).join(host, group)
    parts.set(group, part)
    if (isClosed) part.close?.()
  }
  const addAlone = (member: Member) => add({ members: [member], unreadable: [] })

  async function replace(entries: JsonObject): ReturnType<Pool['replace']> {
    const options = { ...host.options, strictMcpConfig: true, mcpConfigs: [JSON.stringify({ mcpServers: entries })] }
    const wanted = rosterOf({ ...host, options }).members
    const declared = roster.members.filter((member) => !isBrought(member))
    // The rules that name a server were written for the user's.
    const clashing = wanted.filter(({ name }) => declared.some((each) => prefixOf(each.name) === prefixOf(name)))
    const kept = roster.members.filter((member) => isBrought(member) && wanted.some((each) => isSame(each, member)))
    const fresh = wanted.filter((each) => !clashing.includes(each) && !kept.some((member) => isSame(each, member)))
    const gone = roster.members.filter((member) => isBrought(member) && !kept.includes(member))
    for (const [group, part] of gone.map(partOf).filter((each) => !!each)) {
      part.close?.()
      parts.delete(group)
    }
    roster.members = [...declared, ...kept, ...fresh]
    await Promise.all(fresh.map(addAlone))
    await Promise.all(fresh.map(({ server }) => server?.settled()))
    const failed = fresh.filter((member) => !['connected', 'pending'].includes(statusOf(member)))
    return {
      added: fresh.map(({ name }) => name),
      removed: gone.map(({ name }) => name).filter((name) => !fresh.some((each) => each.name === name)),
      errors: Object.fromEntries([
        ...failed.map((member) => [member.name, host.mask.value(summaryOf(member))]),
        ...clashing.map(({ name }) => [name, 'a file or a plugin declares a server of that name']),
      ]),
    }
  }

  function equip(agent: Host): Equipment {
    const all = () => [...parts.values()].flatMap((part) => (part.forChild?.(agent) as Equipment | undefined) ?? [])
    const withResources = () =>
      roster.members.flatMap(({ server }) =>
        server?.state().hasResources && !isServerDenied(agent, server) ? server : [],
      )
    return {
      ready: async () => void (await Promise.all(all().map(({ ready }) => ready?.()))),
      deferredTools() {
        const tools = all().flatMap(({ deferredTools }) => deferredTools?.() ?? [])
        const own = tools.filter(({ name }) => name.startsWith('mcp__'))
        // Each part's tools for resources reach only its own servers.
        const limit = tools.find((tool) => !own.includes(tool))?.resultLimit
        return limit ? [...own, ...resourceTools(withResources, limit)] : own
      },
      notices: async (epoch) => (await Promise.all(all().map(({ notices }) => notices?.(epoch) ?? []))).flat(),
    }
  }

  const others = { ...roster, members: roster.members.filter((member) => !isBrought(member)) }
  const hasOthers = others.members.length + others.unreadable.length > 0
  await Promise.all([hasOthers && add(others), ...roster.members.filter(isBrought).map(addAlone)])
  return {
    ...equip(host),
    forChild: equip,
    commands: () => [command, ...[...parts.values()].flatMap(({ commands }) => commands?.() ?? [])],
    report: async () => (await Promise.all([...parts.values()].map(({ report }) => report?.() ?? []))).flat(),
    servers: () => roster.members.map((member) => ({ name: member.name, status: statusOf(member) })),
    async callTool(name, ...call) {
      const member = roster.members.find((each) => prefixOf(each.name) === prefixOf(name)) ?? memberNamed(roster, name)
      const [, part] = partOf(member) ?? []
      if (!part) throw new Error(`MCP server ${name} is still starting.`)
      return part.callTool(name, ...call)
    },
    pool: {
      roster,
      replace(entries) {
        const mine = replacing.then(() => replace(entries))
        replacing = mine.catch(() => {})
        return mine
      },
    },
    close() {
      isClosed = true
      for (const { close } of parts.values()) close?.()
    },
  }
}
