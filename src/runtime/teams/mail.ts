/** Who may write to whom, and how much. */
import { post, unread } from '../../agents/team/mail'
import { type Address, addressOf, covers, LEAD, nameIn, rightsOf, shown } from '../../agents/team/members'
import { peersOf } from '../../agents/team/presence'
import { UserError } from '../../core/errors'
import { count, listOf } from '../../core/text'
import type { ToolOutput } from '../../core/tool'
import type { ChildRecord } from '../../session/children'
import type { Host } from '../extensions/ports'
import type { Team } from './team'

const LONGEST = 30_000
const MAX_UNREAD = 100
/** Sideways mail, between two directions from above. Two agents that thank each other would never stop. */
const MAX_SIDEWAYS = 20

interface Reader {
  address: Address
  isActive: boolean
  record?: ChildRecord
  /** Where another session works. */
  folder?: string
}

/** Across sessions, rights cannot be compared, so only their leads write to one another. */
function readersFor(team: Team, host: Host): Reader[] {
  const mates = [...team.mates()].map(([name, record]) => ({
    address: addressOf(name, team.tag),
    isActive: record.status === 'running' || record.status === 'completed',
    record,
  }))
  const leads = host.self
    ? [{ address: addressOf(LEAD, team.tag), isActive: true }]
    : team
        .atomically(() => peersOf(team.store, team.tag))
        .map(({ tag, isOpen, folder }) => ({ address: addressOf(LEAD, tag), isActive: !!isOpen, folder }))
  return [...leads, ...mates].filter(({ address }) => address !== team.member(host).address)
}

function objection(team: Team, host: Host, { address, record }: Reader): string | undefined {
  if (unread(team.store, address).length >= MAX_UNREAD && (host.self || !record))
    return `has ${MAX_UNREAD} unread messages, and can take no more.`
  if (!host.self || !record) return undefined
  const definition = record.type === 'fork' ? undefined : host.definitions.find(record.type)
  if (covers(team.member(host).rights, rightsOf(definition))) return undefined
  return 'has rights that you lack, so you cannot write to it. Tell the lead, who can pass it on.'
}

function spendAllowance({ sent }: Team, { self, log }: Host): void {
  const key = self?.id ?? log.conversation.messages.findLast(({ kind }) => kind === 'user')?.id ?? LEAD
  const used = sent.get(key) ?? 0
  if (used >= MAX_SIDEWAYS)
    throw new UserError(
      `Not sent: you have sent ${MAX_SIDEWAYS} messages since the ${self ? 'lead' : 'user'} last wrote to you, which is the limit. End your reply, and say where things stand.`,
    )
  sent.set(key, used + 1)
}

export async function send(
  team: Team,
  host: Host,
  { to, message }: { to: string; message: string },
  callId: string,
): Promise<ToolOutput> {
  if (message.length > LONGEST)
    throw new UserError(`Not sent: a message holds at most ${LONGEST} characters. Put the rest in a file, and name it.`)
  const call = ({ address }: Reader) => shown(address, team.tag)
  const wanted = to === 'team-lead' ? LEAD : to.normalize()
  const all = readersFor(team, host)
  const chosen = all.filter((each) => (to === '*' ? each.isActive : [call(each), each.record?.id].includes(wanted)))
  if (chosen.length === 0)
    throw new UserError(`Not sent: "${to}" names nobody. You can write to: ${listOf(all.map(call), 20) || 'nobody'}.`)

  const objections = new Map(chosen.map((reader) => [reader, objection(team, host, reader)]))
  const readers = chosen.filter((reader) => !objections.get(reader))
  if (readers.some(({ record }) => (host.self ? record : !record))) spendAllowance(team, host)
  const [sender, text] = [team.member(host).address, host.mask.value(message)]
  team.atomically(() => {
    for (const { address } of readers) post(team.store, { recipient: address, sender, text })
  })
  if (!host.self) for (const { record } of readers) team.sent.delete(record?.id ?? '')

  const lines: string[] = []
  for (const reader of chosen) {
    const fate = objections.get(reader) ?? (await team.deliver(reader.address, host.self ? undefined : callId))
    lines.push(`${call(reader)} ${fate}${reader.folder && !reader.isActive ? ' Its session is not running.' : ''}`)
  }
  const content = lines.join('\n')
  const details = {
    success: readers.length > 0,
    message: content,
    ...(to !== '*' && { agentId: chosen[0]?.record?.id }),
  }
  return { content, isError: readers.length === 0, details }
}

const STATES = { running: 'working', completed: 'idle', failed: 'failed', stopped: 'stopped' }

export async function listAgents(team: Team, host: Host): Promise<ToolOutput> {
  const about = ({ id, type, status, description }: ChildRecord) => ({ id, type, state: STATES[status], description })
  const members = readersFor(team, host).map(({ address, isActive, record, folder }) => ({
    name: shown(address, team.tag),
    ...(record
      ? about(record)
      : { type: nameIn(address), state: isActive ? 'running' : 'not running', description: folder ?? 'yours' }),
    unread: unread(team.store, address).length,
  }))
  const mates = [...team.mates().values()]
  const children = (await host.children())
    .list()
    .filter((record) => !mates.includes(record) && !record.purpose && !record.workflow)
    .map((record) => ({ name: record.id, ...about(record), unread: 0 }))
  const agents = [...members, ...children]
  const lines = agents.map(
    ({ name, type, state, description, unread }) =>
      `${name} (${type}, ${state}${unread ? `, ${count(unread, 'unread message')}` : ''}): ${description}`,
  )
  const content = [`You are ${host.self?.name ?? 'the lead'}.`, ...(lines.length ? lines : ['There is nobody else.'])]
  return { content: content.join('\n'), details: { agents } }
}
