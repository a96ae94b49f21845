/** An agent wakes when its script has something to say, or at the time that it chose with Sleep. */
import { join } from 'node:path'
import { messageOf } from '../../core/errors'
import { clip, formatBytes, isInside, oneLine } from '../../core/text'
import { realPath, statPath } from '../../host/paths'
import { run } from '../../host/process'
import { loadSleep, readUserFile } from '../../runtime'
import { gatewayPath } from '../database'
import { workspaceOf } from '../outfit'
import type { Gateway, Health, Outfitter, Part } from '../ports'
import { addressFrom } from './address'
import { exhaustion } from './budget'
import lead from './heartbeat.md' with { type: 'text' }
import { markedAsData } from './marked'
import { openRunCount, orderRun, pausesIn } from './runs'
import { refuseUnknownAgent } from './timetable'

const SCRIPT = { timeoutMs: 60_000, maxBytes: 20_000, isTethered: true }
const LONGEST_CHECKLIST = 8000
/** What a short check has no use for, and would pay for each time. */
const NEEDLESS = ['Agent', 'TodoWrite', 'Workflow']

interface Wakeup {
  due: number
  note: string
}

function checklistIn(workspace: string): string {
  const path = realPath(join(workspace, 'HEARTBEAT.md'))
  // The agent could have made it a link to a file that it may not read.
  if (!isInside(workspace, path) || !statPath(path)?.isFile()) return ''
  const text = readUserFile(path, 'the checklist').trim()
  return text && `Your checklist, from HEARTBEAT.md:\n${clip(text, LONGEST_CHECKLIST)}`
}

const setWakeup = ({ store }: Gateway, agent: string, kind: 'script' | 'sleep', due: number, note = '') =>
  void store.query('INSERT OR REPLACE INTO wakeups VALUES (?, ?, ?, ?)', agent, kind, due, note)

/** What it printed. It runs in the gateway's folder, since no agent can change a file there. */
async function askScript(gateway: Gateway, agent: string, script: string, signal: AbortSignal): Promise<string> {
  const plain = Object.entries(gateway.env).filter(([name]) => !(name in gateway.config.secrets))
  const env = { ...Object.fromEntries(plain), LATIGO_WORKSPACE: workspaceOf(gateway, agent) }
  const { code, stdout, stderr } = await run(['/bin/sh', '-c', script], {
    ...SCRIPT,
    cwd: gatewayPath(env),
    env,
    signal,
  })
  // A silent 1 is how grep and test say no.
  if (code === 0 || (code === 1 && !stdout && !stderr)) return stdout.trim()
  const limits = `It may take ${SCRIPT.timeoutMs / 1000} s, and print ${formatBytes(SCRIPT.maxBytes)}.`
  throw new Error(code === null ? `It was stopped. ${limits}` : `Exit code ${code}. ${oneLine(stderr, 300)}`)
}

function openHeartbeat(
  gateway: Gateway,
  agent: string,
  settings: Gateway['config']['heartbeats'][string],
  signal: AbortSignal,
) {
  const { store, config, inbox, conversations, pool } = gateway
  const { script, everyMinutes, proactive, dailyBudgetUsd } = settings
  refuseUnknownAgent(config, agent)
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
    const prompt = [lead.trim(), hint, checklistIn(workspaceOf(gateway, agent)), news].filter(Boolean).join('\n\n')
    const how = { origin: 'schedule', isOwners: true, isOnlyChance: true, quietWord: 'HEARTBEAT_OK' } as const
    orderRun(store, { ...terms, ...how, key, prompt, deliverTo, purpose: { kind: 'heartbeat' } }, now)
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

const outfitter =
  (gateway: Gateway): Outfitter =>
  async (given, { agent, isOwners, isUnattended, purpose }) => {
    const isBeat = purpose?.kind === 'heartbeat'
    const options = isBeat
      ? { ...given, noSkills: true, noLanguageServers: true, disallowedTools: [...given.disallowedTools, ...NEEDLESS] }
      : given
    const maySleep = gateway.config.heartbeats[agent]?.proactive && isOwners && (isBeat || !isUnattended)
    if (!maySleep) return options
    const tool = (await loadSleep()).sleep((time, note) => setWakeup(gateway, agent, 'sleep', time, note))
    return { ...options, toolSources: [...(options.toolSources ?? []), { tools: [tool] }] }
  }

export function startHeartbeats(gateway: Gateway): Part {
  const stopping = new AbortController()
  const beats = Object.entries(gateway.config.heartbeats).map(([agent, settings]) =>
    openHeartbeat(gateway, agent, settings, stopping.signal),
  )
  gateway.outfitters.push(outfitter(gateway))
  return {
    tick() {
      for (const { tick } of beats) void gateway.guard(() => tick(Date.now()))
    },
    health: () => beats.map(({ health }) => health()),
    stop: () => stopping.abort(),
  }
}
