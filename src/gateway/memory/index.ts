/** Lasting memory in the daemon: it equips each session, and consolidates when that is due. */
import { Cron } from 'croner'
import { messageOf, UserError } from '../../core/errors'
import { loadMemoryKit } from '../../runtime'
import type { Gateway, Health, Part } from '../ports'
import { consolidate, lockMemory } from './consolidate'
import { equip } from './equip'
import type { Desk } from './ports'
import { archiveUnused } from './skills'

const ARCHIVE_EVERY_MS = 3600_000

function scheduleOf(line: string): Cron {
  try {
    return new Cron(line)
  } catch (error) {
    throw new UserError(`memory.consolidate is not a cron line: ${messageOf(error)}`)
  }
}

export async function startMemory(gateway: Gateway): Promise<Part> {
  const { env, base, config, store, alert } = gateway
  const desk: Desk = { env, base, config, store, kit: await loadMemoryKit() }
  const schedule = config.memory.consolidate === false ? undefined : scheduleOf(config.memory.consolidate)
  const stopping = new AbortController()
  let running: Promise<void> | undefined
  let archivedAt = 0
  store.query('REPLACE INTO launch VALUES (1, ?, ?)', base.cwd, base.model ?? null)
  gateway.outfitters.push(equip(desk, gateway.warn))

  /** Those with a new note, whose time has come since that and since their last run. So a missed time is made up once. */
  const dueAgents = () =>
    store
      .query<{ agent: string; since: number }>(
        `SELECT agent, max(min(time), coalesce((SELECT max(time) FROM consolidations WHERE agent = notes.agent), 0)) AS since
         FROM notes WHERE state = 'new' GROUP BY agent`,
      )
      .filter(({ since }) => (schedule?.nextRun(new Date(since))?.getTime() ?? Infinity) <= Date.now())
      .flatMap(({ agent }) => (Object.hasOwn(config.agents, agent) ? agent : []))

  async function run(agent: string): Promise<void> {
    using lock = lockMemory(desk)
    if (!lock || stopping.signal.aborted) return
    const { status, detail, proposed = [] } = await consolidate(desk, agent, stopping.signal)
    if (status !== 'merged' && status !== 'idle' && !stopping.signal.aborted) alert(`The memory of ${agent}: ${detail}`)
    for (const name of proposed)
      alert(`${agent} proposes a skill. To read it: latigo gateway memory skills ${name} --agent ${agent}`)
  }

  async function upkeep(): Promise<void> {
    for (const agent of dueAgents()) await run(agent)
    if (Date.now() - archivedAt < ARCHIVE_EVERY_MS) return
    archivedAt = Date.now()
    for (const news of await archiveUnused(desk)) alert(news)
  }

  function health(): Health[] {
    const [last] = store.query<{ status: string; detail: string }>(
      "SELECT status, detail FROM consolidations WHERE status NOT IN ('restored', 'started') ORDER BY id DESC LIMIT 1",
    )
    return [{ part: 'memory', isWell: last?.status !== 'failed', detail: last?.detail ?? 'no consolidation yet' }]
  }

  return {
    tick() {
      if (stopping.signal.aborted) return
      running ??= gateway.guard(upkeep).then(() => (running = undefined))
    },
    health,
    async drain() {
      stopping.abort()
      await running
    },
  }
}
