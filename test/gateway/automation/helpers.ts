import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Scenario, until } from '../../support/scenario'
import { afterThisTest } from '../../support/setup'
import { database, startGateway } from '../helpers'

export const [MINUTE, HOUR, DAY] = [60_000, 3600_000, 86_400_000]

/** The first reply in a conversation that is not the test's first. */
export const anew = (text: string) => ({ text, breaksPrefix: true })

export const cron = (s: Scenario, ...args: string[]) => s.run(['cron', ...args], { model: false })

/** The real daemon, on a clock that the test moves. It starts at 06:00 UTC, tomorrow. */
export async function startOnClock(s: Scenario, options: Parameters<typeof startGateway>[1] = {}) {
  const file = join(s.home, 'clock')
  const set = (ahead: number, step: number) => {
    writeFileSync(`${file}-new`, JSON.stringify({ ahead, step }))
    renameSync(`${file}-new`, file)
  }
  const ahead = () => JSON.parse(readFileSync(file, 'utf8')).ahead
  if (!existsSync(file)) set(DAY - (Date.now() % DAY) + 6 * HOUR, 0)
  const env = { TZ: 'UTC', BUN_OPTIONS: `--preload=${join(import.meta.dir, 'clock.js')}`, ...options.env }
  const gateway = await startGateway(s, { ...options, env })
  const sql = database(s)
  const runs = () => sql('SELECT * FROM runs ORDER BY rowid')
  return {
    ...gateway,
    sql,
    runs,
    alerts: () => sql('SELECT text FROM alerts').map(({ text }) => text),
    /** Waits until so many runs have ended. */
    ended: (number: number) => until(() => runs().filter(({ ended }) => ended).length >= number && runs(), 25_000),
    /** Resolves once it has ticked at the new time. */
    async pass(ms: number, step = ms) {
      const [target, since] = [ahead() + ms, Date.now()]
      set(target, step)
      await until(() => {
        const [offset, time] = (existsSync(`${file}-reached`) ? readFileSync(`${file}-reached`, 'utf8') : '').split(' ')
        return Number(offset) === target && Number(time) > since
      }, 90_000)
    },
  }
}

/** A webhook's receiver, which gives these answers and then 200. */
export function receiver(...answers: (() => Response)[]) {
  const got: { path: string; headers: Headers; raw: string; body: any }[] = []
  const server = Bun.serve({
    hostname: '127.0.0.1',
    port: 0,
    async fetch(request) {
      const raw = await request.text()
      got.push({ path: new URL(request.url).pathname, headers: request.headers, raw, body: JSON.parse(raw) })
      return answers.shift()?.() ?? new Response('ok')
    },
  })
  afterThisTest(() => server.stop(true))
  return { url: `http://127.0.0.1:${server.port}/secret-path`, got }
}
