/** Puts one agent together. The main agent and every child are made here, and differ only in what they are given. */

import { cacheTtlMs } from '../core/cache'
import { type Message, notice, type Outcome } from '../core/entry'
import type { Emit } from '../core/event'
import { once } from '../core/memoize'
import type { Seat } from '../core/seats'
import { createTasks } from '../core/tasks'
import type { ContextPorts } from '../loop/ports'
import type { Children, Tree } from './agents/ports'
import { briefing, type NoticeSource } from './briefing'
import { type CatchUp, catchingUp, type Watchers } from './catch-up'
import type { SessionRecorder } from './checkpoints'
import { contextPorts } from './context'
import { createDriver, type Driver, type Task } from './driver'
import { epochMaker } from './epoch'
import type { AgentHooks } from './extensions/hooks'
import type { Equipment, Host } from './extensions/ports'
import { type Instructions, openInstructions } from './instructions'
import { remember } from './memory'
import type { Toolset } from './toolset'
import { type Turns, turnMaker } from './turns'

interface Parts {
  host: Host
  tree: Tree
  hooks: AgentHooks & Watchers
  equipment: readonly Equipment[]
  toolset: Toolset
  recorder: SessionRecorder
  parent?: Agent
  /** For a fork, which must send its parent's bytes. */
  epochFor?: ContextPorts['epochFor'] | undefined
  surroundings: NoticeSource
  memory?: NoticeSource
  /** Whether a changed file belongs in the receipt. */
  isWork(path: string): boolean
  /** A child must hold one for each step. */
  seat?: Seat
  /** For a guest, which has a loop and a context of its own. */
  loop?: Task | undefined
  /** Hears its events. */
  publish: Emit
}

export interface Agent
  extends Pick<Parts, 'host' | 'tree' | 'hooks' | 'recorder' | 'isWork' | 'seat'>,
    Omit<Turns, 'createTurn'> {
  driver: Driver
  context: ContextPorts
  instructions: Instructions
  brief: CatchUp['forCommand']
  /** Its conversation, behind those of the agents above it. */
  lineage(): Message[]
  /** Stops its turn, and that of each agent above it which is waiting for it. */
  interrupt(): void
  /** Resolves when it is idle, and has no task that will wake it. Tasks that it could not answer are stopped. */
  settled(): Promise<void>
  /** Stops its tasks, and leaves word of each for its next step. */
  stopTasks(): Promise<void>
}

type Links = Pick<Host, 'notify' | 'wake' | 'charge' | 'tasks' | 'children'>

/** The ports by which a host reaches its own agent, which is made after it. */
export function linksTo(agent: () => Agent): Links {
  const children = once((): Promise<Children> => agent().tree.childrenOf(agent()))
  return {
    notify: (news) => agent().driver.submit(news),
    wake: (news) => void agent().driver.prompt([news], true),
    charge: (usage) => agent().charge(usage),
    tasks: createTasks(),
    children,
  }
}

export function assemble(parts: Parts): Agent {
  const { host, tree, hooks, toolset, recorder, parent, isWork, seat } = parts
  const { options, log, gate, lineup, tasks } = host
  const { conversation } = log
  const epochFor = parts.epochFor ?? epochMaker(conversation.epoch, toolset, options, host.warn)
  const context = contextPorts({
    env: host.env,
    settings: () => host.store.current,
    compactWindow: options.compactWindow,
    cacheTtlMs: cacheTtlMs(lineup.chosen().terms),
    planFile: () => (!parent && conversation.notices.has('mode') ? gate.policy().planFile : undefined),
    jobs: host.commands.jobs.running,
    tasks,
    epochFor,
    formerRoute: lineup.former,
    // A child has heard nothing from the user that is worth keeping.
    remember: (facts) => (parent ? [] : remember(gate.policy(), facts, options.keepFacts)),
  })
  const instructions = openInstructions(host)
  const due = briefing(conversation, () => epochFor(lineup.active().routes[0].model), host, [
    parts.surroundings,
    instructions.notices,
    parts.memory ?? (() => []),
    toolset.notices,
    ...parts.equipment.flatMap(({ notices }) => notices ?? []),
  ])
  const { reception, forStep, forCommand } = catchingUp(conversation, hooks, toolset, parts.loop ? async () => [] : due)
  const recording = recorder.join()
  const above = () => parent?.lineage() ?? []
  function interrupt(): void {
    driver.interrupt()
    if (!host.self?.isBackground && !host.self?.workflow) parent?.interrupt()
  }
  const { createTurn, charge, spent } = turnMaker({
    host,
    toolset,
    hooks,
    context,
    above,
    interrupt,
    ledger: tree.ledger,
    floor: tree.floor,
    record: recording.before,
    driver: () => driver,
  })
  let lastEnd: Outcome['reason'] = 'completed'
  let onTurnEnd = () => {}
  const driver: Driver = createDriver({
    log,
    emit(event) {
      if (event.kind === 'turn_end') {
        recording.release()
        seat?.leave()
        lastEnd = event.outcome.reason
        onTurnEnd()
      }
      parts.publish(event)
    },
    createTurn,
    loop: parts.loop,
    jobChanges: recorder.background,
    isWork,
    reception,
    brief: seat ? (signal) => seat.take(signal).then(() => forStep(signal)) : forStep,
  })

  async function stopTasks(): Promise<void> {
    for (const words of await tasks.stopAll()) driver.submit(notice('task', `The run ended. ${words}`))
  }

  async function settled(): Promise<void> {
    while (driver.isBusy() || tasks.running().length > 0) {
      // The main agent may get over another failure when it is woken, but a child's is its report.
      const hasGivenUp = parent ? lastEnd !== 'completed' : lastEnd === 'max_turns' || lastEnd === 'budget'
      if (driver.isBusy()) await driver.idle()
      else if (hasGivenUp) await stopTasks()
      else
        await new Promise<void>((resolve) => {
          onTurnEnd = resolve
          for (const { done } of tasks.running()) void done.then(() => resolve())
        })
    }
  }

  return {
    host,
    tree,
    hooks,
    recorder,
    isWork,
    ...(seat && { seat }),
    driver,
    context,
    instructions,
    brief: forCommand,
    charge,
    spent,
    interrupt,
    lineage: () => [...above(), ...conversation.messages],
    settled,
    stopTasks,
  }
}
