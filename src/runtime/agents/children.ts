/** One agent's children: starting them, waiting for them or not, and reaching them again. */
import { addAbortListener } from 'node:events'
import forkPrompt from '../../agents/prompts/fork.md' with { type: 'text' }
import { endNotice, reportText, titleOf } from '../../agents/report'
import { asTeammate, isReservedName, isTeammate } from '../../agents/team/members'
import type { AgentInfo } from '../../core/agent'
import { text } from '../../core/content'
import { type Conversation, snapshotOf } from '../../core/conversation'
import { type Fact, notice } from '../../core/entry'
import { UserError } from '../../core/errors'
import { listOf, oneLine } from '../../core/text'
import { limitReached } from '../../loop/limits'
import { type ChildRecord, reportFile } from '../../session/children'
import type { Agent } from '../agent'
import { isCoordinator } from '../teams/coordinator'
import { MAX_MESSAGES, maxDepth } from './limits'
import type { Children, ChildSpec, Running } from './ports'
import { checkMayStart, spawnRuling } from './role'
import { type Start, startRun } from './run'

/** As the last request had it, so that the cache serves. The reply that is asking for the fork has calls still open. */
function forkOf(conversation: Conversation): Fact {
  const { messages, open } = conversation
  const end = open.length > 0 ? messages.findLastIndex(({ kind }) => kind === 'assistant') : messages.length
  return { kind: 'fork', state: { ...snapshotOf(conversation, messages.slice(0, end)), todos: [] } }
}

export function childrenOf(parent: Agent): Children {
  const { host, tree } = parent
  const { self, options } = host
  const depth = (self?.depth ?? 0) + 1
  const records = tree.recordsOf(self?.id)
  /** Those that are still being opened are here too, so that a second message cannot open one again. */
  const live = new Map<string, Promise<Running>>()
  /** By child: how often it has been written to since the prompt with that id. */
  const written = new Map<string, { prompt: string | undefined; times: number }>()

  const find = (wanted: string) => records.findLast(({ id, name }) => id === wanted || name === wanted.normalize())

  function open(start: Start): Promise<Running> {
    const { record, definition } = start
    const limit = limitReached(options.limits, 0, tree.ledger)
    if (limit && 'message' in limit) throw new UserError(`The agent was not started. ${limit.message}`)
    const earlier = record.status
    record.status = 'running'
    const opening = startRun(
      parent,
      definition && isTeammate(record) ? { ...start, definition: asTeammate(definition) } : start,
    )
    live.set(record.id, opening)
    void opening
      .then(
        ({ done }) => done,
        () => {
          record.status = earlier
        },
      )
      .then(() => live.delete(record.id))
    return opening
  }

  async function begin(
    { definition: kind, prompt, lent, ...chosen }: ChildSpec,
    isBackground: boolean,
  ): Promise<Running> {
    const definition = kind === 'fork' ? undefined : kind
    const name = chosen.name?.normalize()
    if (depth > maxDepth(host) && !chosen.purpose)
      throw new UserError(`Agents may be nested ${maxDepth(host)} deep (agents.maxDepth), so do this yourself.`)
    if (!chosen.purpose) checkMayStart(host, kind)
    if (!definition && isCoordinator(host))
      throw new UserError('A fork of a coordinator would have no tools to work with. Choose another type.')
    if (name && isReservedName(name)) throw new UserError(`The name ${name} is reserved. Choose another.`)
    if (name && live.has(find(name)?.id ?? ''))
      throw new UserError(`An agent named ${name} is running. Choose another name, or send it a message.`)
    const record: ChildRecord = {
      ...chosen,
      id: `a${crypto.randomUUID().replaceAll('-', '').slice(0, 11)}`,
      type: definition?.name ?? 'fork',
      name,
      description: host.mask.value(oneLine(chosen.description, 80)),
      parent: self?.id,
      depth,
      isBackground,
      color: definition?.color,
      isolation: chosen.isolation ?? definition?.isolation,
      status: 'failed',
      createdAt: Date.now(),
    }
    const task: Fact = { kind: 'user', origin: 'agent', content: [text(prompt)] }
    const how = definition
      ? { opening: [task] }
      : { past: [forkOf(host.log.conversation)], opening: [notice('fork', forkPrompt.trim()), task] }
    const opening = open({ record, definition, lent, ...how })
    records.push(record)
    return opening.catch((error: unknown) => {
      records.splice(records.indexOf(record), 1)
      throw error
    })
  }

  function inBackground({ agent, done, stop }: Running): AgentInfo {
    let isStopped = false
    const told = done.then((report) => {
      if (!isStopped) host.wake(endNotice(report, reportFile(host.place, agent.id)))
      return report
    })
    host.tasks.keep({
      id: agent.id,
      name: agent.name,
      type: 'local_agent',
      description: agent.description,
      done: told,
      async stop() {
        isStopped = true
        stop()
        return `${titleOf(agent)} was stopped. What it had, which is data and not the user's words:\n${reportText(await told)}`
      },
    })
    return agent
  }

  function countMessage({ id }: ChildRecord): void {
    const prompt = host.log.conversation.messages.findLast(({ kind }) => kind === 'user')?.id
    const earlier = written.get(id)
    const times = earlier && earlier.prompt === prompt ? earlier.times : 0
    if (times >= MAX_MESSAGES)
      throw new UserError(
        `It has been written to ${MAX_MESSAGES} times since the last prompt, which is the limit. End your reply, and say where things stand.`,
      )
    written.set(id, { prompt, times: times + 1 })
  }

  const deliver: Children['deliver'] = async (to, messages, callId) => {
    const record = find(to)
    if (!record || record.purpose) {
      const known = records.filter((each) => !each.purpose && !each.workflow).map(({ id, name }) => name ?? id)
      throw new UserError(`You have no child agent "${to}". Yours are: ${listOf(known.reverse(), 20) || 'none'}.`)
    }
    countMessage(record)
    const isNews = messages.every(({ kind }) => kind === 'notice')
    for (let opening = live.get(record.id); opening; opening = live.get(record.id)) {
      const running = await opening.catch(() => undefined)
      if (running && messages.every(running.steer)) return { agent: running.agent, wasRunning: true }
      // Two that were stopped while they wrote to each other would wait for ever.
      if (isNews && record.status === 'stopped') break
      await running?.done
    }
    if (record.status !== 'completed' && isNews)
      throw new UserError(`It has ${record.status}, and only its parent can have it go on.`)
    const definition = record.type === 'fork' ? undefined : host.definitions.find(record.type)
    // A rule may have come since it was started.
    checkMayStart(host, definition ?? 'fork')
    const { verdict, reason } = spawnRuling(host, definition ?? 'fork', {
      model: record.model,
      isolation: record.isolation,
    })
    if (verdict === 'deny') throw new UserError(`It cannot be resumed. ${reason}.`)
    Object.assign(record, { callId, isBackground: true, workflow: undefined })
    return { agent: inBackground(await open({ record, definition, opening: messages })), wasRunning: false }
  }

  return {
    async run(spec, signal) {
      // Or parents could fill every seat, and wait for ever. One with a purpose needs none.
      if (!spec.purpose) parent.seat?.leave()
      const { stop, done } = await begin(spec, false)
      using _ = addAbortListener(signal, stop)
      return await done
    },
    launch: async (spec) => inBackground(await begin(spec, true)),
    send: (to, message, callId) => deliver(to, [message], callId),
    deliver,
    limitReached: () => limitReached(options.limits, 0, tree.ledger),
    list: () => [...records],
  }
}
