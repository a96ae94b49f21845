/** `/loop` and the Cron tools in a terminal: jobs that are held in memory, and fire only between turns. */
import type { Origin } from '../../core/entry'
import { messageOf, UserError } from '../../core/errors'
import type { Jobs, Wish } from '../../jobs/store'
import { cronTools, jobLine } from '../../tools/schedule/cron'
import type { Extension, Host, Running } from './ports'

const TICK_MS = 250
const USUAL_INTERVAL = '10m'
const USAGE = '/loop [INTERVAL] PROMPT, as in: /loop 5m check the deploy'
const UNIT = 's|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?'
const INTERVAL = new RegExp(`^(?:every\\s+)?((?:\\d+\\s?(?:${UNIT}))+)(?:\\s+|$)`, 'i')

function wishIn(argument: string): Wish {
  const [lead = '', interval = USUAL_INTERVAL] = INTERVAL.exec(argument) ?? []
  const prompt = argument.slice(lead.length)
  // Or "/loop 1.5h check" would run every ten minutes.
  if (!lead && /^(every\s+)?-?\d/i.test(prompt))
    throw new UserError(`That interval is not understood. Write it as 90s, 5m, 1h30m or 2d: ${USAGE}`)
  if (!prompt || /^\/loop(\s|$)/.test(prompt)) throw new UserError(`Say what to repeat: ${USAGE}`)
  return { cron: `@every ${interval.replace(/\s?([a-z])[a-z]*/gi, '$1')}`, prompt }
}

export function openLoops({ options, warn }: Host): Extension {
  if (!options.hasLoops) return {}
  const ending = new DisposableStack()
  let running: Running | undefined
  let opening: Promise<Jobs<Origin>> | undefined
  let jobs: Jobs<Origin> | undefined
  const list = () => jobs?.all() ?? []

  function send(text: string, origin: Origin): void {
    const tell = (error: unknown) => warn(`A scheduled prompt could not be sent: ${messageOf(error)}`)
    running?.prompt([{ type: 'text', text }], { origin }).catch(tell)
  }

  function tick(jobs: Jobs<Origin>): void {
    const [job] = running?.isBusy() ? [] : jobs.due(Date.now())
    if (!job) return
    if (job.isRecurring) jobs.advance(job, Date.now())
    else jobs.remove(job.id)
    send(job.prompt, job.terms)
  }

  async function open(): Promise<Jobs<Origin>> {
    const { openJobs, storeInMemory } = await import('../../jobs/store')
    jobs = openJobs(ending.adopt(storeInMemory(), ({ close }) => close()))
    ending.adopt(setInterval(tick, TICK_MS, jobs).unref(), clearInterval)
    return jobs
  }

  async function add(wish: Wish, origin: Origin) {
    opening ??= open()
    return (await opening).add(wish, origin, Date.now())
  }

  function stop(id: string | undefined): string {
    const chosen = list().filter((job) => !id || job.id === id)
    if (chosen.length === 0) throw new UserError(id ? `There is no loop ${id}.` : 'Nothing is scheduled.')
    for (const job of chosen) jobs?.remove(job.id)
    return chosen.map((job) => `Stopped ${job.id}.`).join('\n')
  }

  async function answer(argument: string): Promise<string> {
    if (!argument) return list().map(jobLine).join('\n') || `Nothing is scheduled. ${USAGE}`
    const stopping = /^(?:stop|cancel|clear|off)(?:\s+([\da-f]{4,}))?$/i.exec(argument)
    if (stopping) return stop(stopping[1])
    const job = await add(wishIn(argument), 'owner')
    jobs?.hasten(job.id, Date.now())
    return `It runs now, and then ${job.cron.slice(1)} while this session is idle. To end it: /loop stop ${job.id}`
  }

  const tools = cronTools({
    about: 'It fires in this conversation, between turns, and ends with the session.',
    add: (wish) => add(wish, 'schedule'),
    list,
    remove: (id) => jobs?.remove(id),
  })
  const info = { names: ['loop'], summary: 'repeat a prompt while idle', argument: '[[interval] prompt | stop]' }
  return {
    deferredTools: () => tools,
    commands: () => [{ ...info, answer }],
    onOpen(given) {
      running = given
    },
    crons: () =>
      list().map(({ id, cron, isRecurring, prompt }) => ({ id, schedule: cron, recurring: isRecurring, prompt })),
    close: () => ending.dispose(),
  }
}
