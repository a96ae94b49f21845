/** One run of a child: opens its log, lets it work until nothing can wake it, and closes it again. */
import { existsSync } from 'node:fs'
import { reportText } from '../../agents/report'
import { count, endingOf, newTally } from '../../agents/tally'
import { type AgentDefinition, type AgentInfo, agentLabel, type Report } from '../../core/agent'
import type { Fact } from '../../core/entry'
import { variable } from '../../core/env'
import { messageOf, UserError } from '../../core/errors'
import { type Emit, warning } from '../../core/event'
import { spend } from '../../core/ledger'
import { writeAtomically } from '../../host/write-file'
import type { WrittenRule } from '../../permissions/rules/parse'
import { type ChildRecord, childPlace, reportFile, saveChild } from '../../session/children'
import { type Log, openLog } from '../../session/log'
import type { Agent } from '../agent'
import { maskedEvent, maskedLog } from '../secrets'
import { openChild } from './child'
import type { Running } from './ports'
import { chargeFor, deedOf } from './relay'

export interface Start {
  /** It is kept up to date, here and on disk. */
  record: ChildRecord
  definition: AgentDefinition | undefined
  lent?: readonly WrittenRule[] | undefined
  /** Logged at once. */
  past?: Fact[]
  opening: Fact[]
}

function lineupFor({ host }: Agent, { record, definition }: Start) {
  const forced = !record.purpose && variable(host.env, 'CLAUDE_CODE_SUBAGENT_MODEL')
  const model = forced || (record.model ?? definition?.model)
  // Another model or effort would forfeit the cache, which is what a fork is for.
  if (!definition) return host.lineup.forChild(undefined, undefined)
  return host.lineup.forChild(model === 'inherit' ? undefined : model, record.effort ?? definition.effort)
}

export async function startRun(parent: Agent, start: Start): Promise<Running> {
  const { host, tree } = parent
  const { record, definition } = start
  const { status: _, createdAt, model, effort, answerSchema, isolation: wish, worktree, guest, task, ...known } = record
  const place = childPlace(host.place, record.id)
  const self: AgentInfo = { ...known, logPath: place.log }
  const [tally, startedAt] = [newTally(), Date.now()]
  let isOpen = true
  let isStopped = false

  const lineup = await lineupFor(parent, start)
  await using held = new AsyncDisposableStack()
  const isolation = wish === 'worktree' ? await (await import('./isolation')).isolate(host, record) : undefined
  record.worktree = isolation?.worktree
  held.defer(async () => {
    if (!(await isolation?.leave())) record.worktree = undefined
  })
  const cwd = isolation?.cwd ?? host.gate.folder()
  const own = openLog({ place, cwd, source: existsSync(place.log) ? place : undefined })
  held.defer(own.close)
  for (const fact of [...(own.recovery?.facts ?? []), ...(start.past ?? [])]) own.append(fact)

  const relaying: Log = {
    ...own,
    append(fact) {
      const [charge, deed] = [chargeFor(record, fact), deedOf(record, fact, isolation?.cwd)]
      // The parent's first, so that a crash between the two costs the budget and undo nothing.
      if (charge) {
        spend(tally.spent, charge)
        parent.charge(charge)
      }
      if (deed) parent.driver.adopt(deed)
      return own.append(fact)
    },
  }
  const hear: Emit = (event) => {
    count(tally, event)
    if (event.kind === 'warning') tree.emit(maskedEvent(warning(`${agentLabel(self)}: ${event.message}`), host.mask))
    else tree.emit({ kind: 'agent_event', agent: self, event: maskedEvent(event, host.mask) })
  }
  const log = maskedLog(relaying, host.mask)
  const child = await openChild(parent, {
    self,
    record,
    definition,
    lent: start.lent ?? [],
    isolation,
    lineup,
    log,
    hear,
  })
  held.defer(child.close)
  // Making a worktree can outlast the session, and then nothing would stop this one.
  if (tree.closed.aborted) throw new UserError('The session has ended.')
  saveChild(host.place, record)
  const ending = held.move()
  const stopping = new AbortController()

  async function work(): Promise<void> {
    // Queued first, so that no message to it can get ahead of its task.
    child.driver.prompt(start.opening, false)
    if (!record.purpose) {
      const { context } = await child.hooks.fire('SubagentStart', self.type, {}, stopping.signal)
      child.hooks.tell('SubagentStart', context)
    }
    child.driver.prompt([], true)
    do await child.settled()
    while (child.driver.isBusy())
    isOpen = false
    // A hook in the background could still wake it while it is being closed.
    child.driver.retire()
  }

  function orWarn(what: string, write: () => void): void {
    try {
      write()
    } catch (error) {
      host.warn(`The ${what} of the agent ${self.id} could not be saved: ${messageOf(error)}`)
    }
  }

  async function finish(): Promise<Report> {
    await work()
    const outcome = endingOf(tally, isStopped)
    record.status = outcome.status
    await ending
      .disposeAsync()
      .catch((error: unknown) => host.warn(`The agent ${self.id} could not be closed: ${messageOf(error)}`))
    orWarn('record', () => saveChild(host.place, record))
    const { text, spent, toolUses, lastCalls, receipt } = tally
    const ms = Date.now() - startedAt
    const report = host.mask.value({
      agent: self,
      ...outcome,
      text,
      spent,
      toolUses,
      lastCalls,
      receipt,
      ms,
      worktree: record.worktree,
    })
    // Ahead of the event, whose frame names the file.
    if (self.isBackground)
      orWarn('report', () => writeAtomically(reportFile(host.place, self.id), `${reportText(report)}\n`))
    tree.running.delete(self.id)
    tree.emit({ kind: 'agent_end', report })
    return report
  }

  const begun = Promise.withResolvers<Report>()
  const running: Running = {
    agent: self,
    done: begun.promise,
    status: () => ({
      agent: self,
      spent: tally.spent,
      toolUses: tally.toolUses,
      isQueued: !!child.seat?.isWaiting(),
      action: tally.open.values().next().value,
      startedAt,
    }),
    steer(message) {
      if (isOpen && !isStopped) child.driver.prompt([message], true)
      return isOpen && !isStopped
    },
    stop() {
      if (!isOpen) return
      isStopped = true
      record.status = 'stopped'
      stopping.abort()
      child.driver.retire()
      void child.host.tasks.stopAll()
    },
  }
  tree.running.set(self.id, running)
  tree.emit({ kind: 'agent_start', agent: self })
  begun.resolve(finish())
  return running
}
