/** The servers that are declared, and how each of them is doing. */
import { resolve } from 'node:path'
import { type Declaration, type Declarations, declaredServers, type Inline } from '../../../config/mcp'
import { type Env, wholeNumber } from '../../../core/env'
import type { ExtensionInfo } from '../../../core/extension'
import type { ServerStatus } from '../../../core/mcp'
import { count } from '../../../core/text'
import { prefixOf } from '../../../extensions/mcp/names'
import type { Limits, Server } from '../../../extensions/mcp/server'
import { which } from '../../../host/process'
import { boardVariables } from '../../board-secrets'
import { without } from '../../shell'
import type { Site } from '../ports'

/** It has a `server` once it has been started. */
export type Member = Declaration & { server?: Server }

export interface Roster {
  members: Member[]
  unreadable: Declarations['unreadable']
}

export const limitsOf = (env: Env): Limits => ({
  startMs: wholeNumber(env, 'MCP_TIMEOUT') ?? 30_000,
  callMs: wholeNumber(env, 'MCP_TOOL_TIMEOUT') ?? 600_000,
  waitMs: wholeNumber(env, 'LATIGO_MCP_WAIT_MS', 0) ?? 5000,
})

export function rosterOf(site: Site, inline?: Inline): Roster {
  // Or a declaration could hand them to its server, as `${NAME}`.
  const env = without(site.env, boardVariables(site.env))
  const { servers, unreadable } = declaredServers({ ...site, env }, inline)
  const members = servers.map((each): Member => {
    const first = servers.find(({ name, config }) => config && prefixOf(name) === prefixOf(each.name))
    if (!each.config || first === each) return each
    const reason = `its tools would have the same names as those of ${first?.name}. Rename one of the two`
    return { ...each, config: undefined, off: { status: 'failed', reason } }
  })
  return { members, unreadable }
}

export const statusOf = ({ off, server }: Member): ServerStatus => off?.status ?? server?.state().status ?? 'pending'

export const notesOf = ({ notes, server }: Member): string[] => [...notes, ...(server?.state().notes ?? [])]

export function summaryOf({ off, server, target }: Member): string {
  if (off) return `not started: ${off.reason}`
  if (!server) return target
  const { status, cause, tools, prompts, hasResources } = server.state()
  if (status !== 'connected') return status === 'pending' ? 'starting' : `not connected: ${cause}`
  const more = [prompts.length > 0 && count(prompts.length, 'prompt'), hasResources && 'resources']
  return ['connected', count(tools.length, 'tool'), ...more].filter(Boolean).join(', ')
}

export function rowOf(member: Member): ExtensionInfo {
  const [status, notes] = [statusOf(member), notesOf(member)]
  const isAmiss = notes.length > 0 || (status === 'disabled' && !member.off?.isChosen)
  return {
    kind: 'MCP server',
    name: member.name,
    source: member.file,
    status: status === 'failed' || status === 'needs-auth' ? 'fail' : isAmiss ? 'warn' : 'ok',
    detail: [summaryOf(member), ...notes].join('; '),
  }
}

/** For a server that is not going to be started: all that can be checked is that its program is there. */
export function untriedRow(member: Member, { options, env }: Site): ExtensionInfo {
  const [row, address] = [rowOf(member), member.config?.address]
  if (!address) return row
  if (address.type === 'stdio') {
    const { command, cwd = '' } = address
    if (!which(command.includes('/') ? resolve(options.cwd, cwd, command) : command, { ...env, ...address.env }))
      return { ...row, status: 'fail', detail: `${row.detail}; its program was not found` }
  }
  return { ...row, detail: `${row.detail} (not tried: latigo mcp list connects)` }
}

export const rowsOf = ({ members, unreadable }: Roster, row = rowOf): ExtensionInfo[] => [
  ...unreadable.map(
    ({ file, problem }): ExtensionInfo => ({
      kind: 'MCP server',
      name: file,
      source: file,
      status: 'fail',
      detail: problem,
    }),
  ),
  ...members.map((member) => row(member)),
]
