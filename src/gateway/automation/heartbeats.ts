/** An agent wakes when its script has something to say, or at the time that it chose with Sleep. */

import { messageOf } from '../../core/errors'
import { agentNamed } from '../configuration'
import type { Gateway, Health, Part } from '../ports'
import { addressFrom } from './address'
import { exhaustion } from './budget'
import lead from './heartbeat.md' with { type: 'text' }
import { HEARTBEAT, heartbeatOutfitter } from './heartbeat-outfit'
import { askScript } from './heartbeat-script'
import { markedAsData } from './marked'
import { openRunCount, orderRun, pausesIn } from './runs'

interface Wakeup {
  due: number
  note: string
}

const setWakeup = ({ store }: Gateway, agent: string, kind: 'script' | 'sleep', due: number, note = '') =>
  void store.query('INSERT OR REPLACE INTO wakeups VALUES (?, ?, ?, ?)', agent, kind, due, note)

function openHeartbeat(
  gateway: Gateway,
  agent: string,
  settings: Gateway['config']['heartbeats'][string],
  signal: AbortSignal,
) {
  const { store, config, inbox, conversations, pool } = gateway
  const { script, everyMinutes, proactive, dailyBudgetUsd } = settings
  agentNamed(config, agent)
  const source = `heartbeat:${agent}`
  const terms = { source, agent, title: `the heartbeat of ${agent}`, dailyBudgetUsd }
  const deliverTo = addressFrom(config, settings.deliverTo)
  const everyMs = Math.ceil(everyMinutes * 60_000)
  let isChecking = false
  let problem: string | undefined

  const wakeup = (kind: string): Wakeup | undefined =>
    store.query<Wakeup>('SELECT due, note FROM wakeups WHERE agent = ? AND kind = ?', agent, kind)[0]

  const mayWake = (now: number) =>
    !pool.isDraining() &&
    !pausesIn(store).has(source) &&
    openRunCount(store, source) === 0 &&
    !inbox.busySessions().some((session) => conversations.get(session)?.agent === agent) &&
    !exhaustion(gateway, terms, now)

  function wake(key: string, news: string, now: number): void {
    const hint = proactive ? 'To wake again, call Sleep.' : ''
    const prompt = [lead.trim(), hint, news].filter(Boolean).join('\n\n')
    const how = { origin: 'schedule', isOwners: true, isOnlyChance: true, quietWord: 'HEARTBEAT_OK' } as const
    orderRun(store, { ...terms, ...how, key, prompt, deliverTo, purpose: { kind: HEARTBEAT } }, now)
  }

  async function check(script: string, now: number): Promise<void> {
    setWakeup(gateway, agent, 'script', now + everyMs)
    isChecking = true
    try {
      const output = await askScript(gateway, agent, script, signal)
      if (output) wake(`script ${now}`, markedAsData("what the owner's script found", output), Date.now())
      problem = undefined
    } catch (error) {
      const cause = messageOf(error)
      if (!signal.aborted && cause !== problem) gateway.alert(`The heartbeat script of ${agent} failed. ${cause}`)
      problem = cause
    } finally {
      isChecking = false
    }
  }

  return {
    tick(now: number): void {
      const alarm = proactive ? wakeup('sleep') : undefined
      if (alarm && alarm.due <= now && mayWake(now))
        store.atomically(() => {
          store.query("DELETE FROM wakeups WHERE agent = ? AND kind = 'sleep'", agent)
          wake(`sleep ${alarm.due}`, `You chose to wake now. Your note: ${alarm.note || 'none'}`, now)
        })
      if (!script || isChecking) return
      const { due = now } = wakeup('script') ?? {}
      // Further off than the interval, the interval has been shortened since.
      if ((due <= now || due > now + everyMs) && mayWake(now)) void gateway.guard(() => check(script, now))
    },
    health(): Health {
      const times = [script && wakeup('script'), proactive && wakeup('sleep')].flatMap((each) => (each ? each.due : []))
      const next = times.length > 0 ? `next at ${new Date(Math.min(...times)).toISOString()}` : 'asleep'
      return { part: source, isWell: !problem, detail: problem ?? next }
    },
  }
}

export function startHeartbeats(gateway: Gateway): Part {
  const stopping = new AbortController()
  const beats = Object.entries(gateway.config.heartbeats).map(([agent, settings]) =>
    openHeartbeat(gateway, agent, settings, stopping.signal),
  )
  gateway.outfitters.push(
    heartbeatOutfitter(gateway, (agent, time, note) => setWakeup(gateway, agent, 'sleep', time, note)),
  )
  return {
    tick() {
      for (const { tick } of beats) void gateway.guard(() => tick(Date.now()))
    },
    health: () => beats.map(({ health }) => health()),
    stop: () => stopping.abort(),
  }
}
