/** A guest's turn. The program has a loop of its own, so this takes the place of ours, and all else is a child's. */
import type { GuestCommand } from '../../../agents/guests/kind'
import { startVisit, type Visit } from '../../../agents/guests/visit'
import { textOf } from '../../../core/content'
import type { Outcome } from '../../../core/entry'
import { wholeNumber } from '../../../core/env'
import type { Event } from '../../../core/event'
import { NO_USAGE } from '../../../core/ledger'
import { firstVerdict } from '../../../core/step'
import { limitReached } from '../../../loop/limits'
import type { Recording, Turn } from '../../../loop/ports'
import { type ChildRecord, saveChild } from '../../../session/children'
import type { Host } from '../../extensions/ports'
import { input, wordsIn } from '../input'
import { modelOf, propose, replyOf, takeStep } from './judge'
import { confined, guestEnv, obstacleTo } from './launch'

const START_MS = 60_000
const INTERRUPTED: Outcome = { reason: 'interrupted', during: 'tools' }

interface Parts {
  host: Host
  parent: Host
  record: ChildRecord
  acp: GuestCommand
}

/** One prompt after another, while messages or hooks give it more to do. */
async function* converse(host: Host, turn: Turn, visit: Visit, opening: string[]): AsyncGenerator<Event, Outcome> {
  const { signal } = turn
  for (let due = opening; due.length > 0 && !signal.aborted; ) {
    const steps = visit.prompt(due.join('\n\n').trim())
    let next = await steps.next()
    for (; !next.done; next = await steps.next()) {
      const ending =
        limitReached(turn.limits, turn.steps(), turn.ledger) ?? (yield* takeStep(host, turn, visit, next.value))
      if (ending) return ending
    }
    if (signal.aborted) break
    if (next.value !== 'end_turn')
      return { reason: 'unfinished', message: `Its program stopped early, with the reason "${next.value}".` }
    const reply = turn.mask.value(replyOf(host, visit.takeWords()))
    yield turn.append(reply)
    const verdict = await firstVerdict(turn.checks, { reply, results: [], signal })
    // A message that is waiting must be taken in this turn, since the program ends with it.
    if (verdict && 'reason' in verdict && verdict.reason !== 'completed') return verdict
    const objection = verdict && !('reason' in verdict) ? [verdict] : []
    for (const each of objection) yield turn.append({ ...each, prolongsTurn: true })
    due = [...wordsIn(objection), ...(yield* input(turn))]
  }
  return signal.aborted ? INTERRUPTED : { reason: 'completed' }
}

export async function* guestTurn(turn: Turn, { host, parent, record, acp }: Parts): AsyncGenerator<Event, Outcome> {
  const { signal } = turn
  const [{ command, variables }, cwd] = [acp, host.gate.folder()]
  const news = yield* input(turn)
  if (signal.aborted) return INTERRUPTED
  const earlier = record.guest?.session
  // A first start may have been refused, and then the task is in the log alone.
  const opening = earlier ? news : [host.definition?.prompt.trim() ?? '', ...wordsIn(turn.conversation.messages)]
  const held: { visit?: Visit; recording?: Recording | undefined; release?(): unknown; isOpen?: true } = {}
  const explain = (error: unknown) => `Its program failed: ${held.visit?.explain(error, turn.mask.value)}`

  function save(news: ChildRecord['guest']): void {
    record.guest = { ...record.guest, ...news }
    saveChild(host.place, record)
  }

  async function start(callId: string) {
    const timeoutMs = wholeNumber(host.env, 'LATIGO_ACP_START_MS') ?? START_MS
    const { argv, release } = await confined(host, command, cwd)
    held.release = release
    // It may write anything, at any time, as a command may.
    held.recording = await turn.record(callId, [], signal)
    save({ checkpoint: held.recording?.checkpoint })
    signal.throwIfAborted()
    held.visit = startVisit(argv, { cwd, env: guestEnv(host, acp), signal })
    try {
      save({ session: await held.visit.open(earlier, timeoutMs) })
    } catch (error) {
      return { content: explain(error), isError: true }
    }
    held.isOpen = true
    return { content: 'The program has started.' }
  }

  async function* leave(): AsyncGenerator<Event> {
    const { visit, recording, release } = held
    await visit?.close()
    await release?.()
    for (const changes of recording?.after() ?? []) yield turn.append(changes)
    const [words, total, before] = [visit?.takeWords(), visit?.cost(), record.guest?.cost ?? 0]
    if (words?.trim()) yield turn.append(turn.mask.value(replyOf(host, words)))
    // A total that has fallen was counted anew by this process.
    const cost = total === undefined ? null : total - (total < before ? 0 : before)
    if (held.isOpen) yield turn.append({ kind: 'usage', purpose: 'agent', model: modelOf(host), usage: NO_USAGE, cost })
    save({ checkpoint: undefined, cost: total ?? before })
  }

  try {
    const stakes = `the agent ${record.type}, which can then act without asking${variables.length > 0 ? ` and is given ${variables.join(', ')}` : ''}`
    const description = `Start ${stakes}`
    // In the reason, since no surface shows a command's description with its question.
    const settle: Turn['settle'] = (question, ...rest) =>
      turn.settle({ ...question, reason: `${question.reason}, and it starts ${stakes}`, findings: [] }, ...rest)
    const { results } = yield* propose(
      host,
      { ...turn, settle },
      {
        words: '',
        // Not marked as sandboxed, since that alone would allow it.
        request: { tool: 'Bash', input: { command, description }, effects: [{ kind: 'exec', script: command, cwd }] },
        obstacle: () => obstacleTo(host, parent),
        run: start,
      },
    )
    for (const changes of held.recording?.earlier ?? []) yield turn.append(changes)
    if (signal.aborted) return INTERRUPTED
    if (!held.visit || !held.isOpen) {
      const message = textOf(results[0]?.content ?? []).replace(/<\/?tool_use_error>/g, '')
      return { reason: 'command_failed', message }
    }
    try {
      return yield* converse(host, turn, held.visit, opening)
    } catch (error) {
      return signal.aborted ? INTERRUPTED : { reason: 'command_failed', message: explain(error) }
    }
  } finally {
    yield* leave()
  }
}
