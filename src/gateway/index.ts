/** The daemon: opens its state, starts its parts, and drains them when it is told to stop. */

import { closeSync, openSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf, UserError } from '../core/errors'
import { escaped } from '../core/inert'
import { tryLock } from '../host/lock'
import { startPack } from '../host/shell/watchdog'
import { createNeighbours, type SessionOptions } from '../runtime'
import { alerter } from './alerts'
import { openApprovals } from './approvals'
import { startHeartbeats } from './automation/heartbeats'
import { startHooks } from './automation/hooks'
import { startSchedules } from './automation/schedules'
import { startSupervisor } from './automation/supervisor'
import { startBoard } from './board'
import { startChannels } from './channels'
import { readConfig, withOwnVariables } from './configuration'
import { openConversations } from './conversations'
import { startCourier } from './courier'
import { lockFile, openDatabase } from './database'
import { startHousekeeping } from './housekeeping'
import { startServer } from './http'
import { openInbox } from './inbox'
import { startMemory } from './memory'
import { createBus } from './news'
import { openOutbox } from './outbox'
import { createPool } from './pool'
import type { Gateway, Part } from './ports'
import { startReach } from './reach'

const TICK_MS = 1000
const FINISH_MS = 5000

/** In the order of their start. */
const PARTS: ((gateway: Gateway) => Part | Promise<Part>)[] = [
  startReach,
  startMemory,
  startSchedules,
  startHooks,
  startHeartbeats,
  startSupervisor,
  startChannels,
  startBoard,
  startCourier,
  startHousekeeping,
  // Last, since it needs the others' routes.
  startServer,
]

interface Launch {
  base: SessionOptions
  port: number | undefined
  output: { out(text: string): void; warn(message: string): void }
  halted: Promise<unknown>
}

export async function serve({ base, port, output, halted }: Launch): Promise<void> {
  const env = withOwnVariables(base.env)
  const written = readConfig(env)
  const config = { ...written, port: port ?? written.port }
  using stack = new DisposableStack()
  const store = stack.use(openDatabase(env))
  if (!tryLock(stack.adopt(openSync(lockFile(env), 'a', 0o600), closeSync)))
    throw new UserError('A gateway is running already. See: latigo gateway status')

  const warn = (message: string) => output.warn(escaped(message))
  const report = (error: unknown) => warn(`The gateway goes on after an error: ${messageOf(error)}`)
  async function guard(work: () => unknown): Promise<void> {
    try {
      await work()
    } catch (error) {
      report(error)
    }
  }
  const bus = createBus(report)
  const pool = createPool(() => gateway)
  const parts: Part[] = []
  const gateway: Gateway = {
    env,
    base: { ...base, neighbours: createNeighbours(), pack: stack.adopt(startPack(), ({ release }) => release()) },
    config,
    store,
    bus,
    pool,
    inbox: openInbox(store, bus),
    outbox: openOutbox(store, bus),
    approvals: openApprovals({ config, store }, bus, pool.isDraining),
    conversations: openConversations(store),
    carriers: new Map(),
    outfitters: [],
    routes: [],
    health: () => [pool, ...parts].flatMap((part) => part.health?.() ?? []),
    say: (line) => output.out(`${line}\n`),
    warn,
    alert: alerter(() => gateway),
    guard,
  }
  const inTurn = (phase: 'tick' | 'drain' | 'finish' | 'stop', among = parts) =>
    Promise.all(among.map((part) => guard(() => part[phase]?.())))
  const tick = () => void Promise.all([guard(gateway.approvals.expire), inTurn('tick', [pool, ...parts])])

  // One session's stray rejection must not end the others.
  process.on('unhandledRejection', report)
  try {
    for (const start of PARTS) parts.push(await start(gateway))
    // Only now is every outfitter in place. And later, since the mail's transaction may still be open.
    bus.listen((news) => news.type === 'accepted' && setImmediate(inTurn, 'tick', [pool]))
    stack.adopt(setInterval(tick, TICK_MS), clearInterval)
    tick()
    await halted
    gateway.say('Stopping. A second signal ends it at once, and the next start carries on.')
    await inTurn('drain', [pool, ...parts])
    await Promise.race([inTurn('finish'), sleep(FINISH_MS, undefined, { ref: false })])
  } finally {
    await inTurn('stop')
  }
}
