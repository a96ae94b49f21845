import { Database } from 'bun:sqlite'
import { join } from 'node:path'
import { agent, deferred } from '../agents/helpers'
import type { Step } from '../support/fake/types'
import type { Scenario } from '../support/scenario'

/** The key of its thread is its name in brackets. */
export const mate = (name: string, more: object = {}) => agent(`[${name}]`, { name, ...more })
export const BEHIND = { run_in_background: true }
export const mail = (to: string, message: string) => deferred('SendMessage', { to, message })
export const create = (subject: string) => deferred('TaskCreate', { subject, description: `About ${subject}` })
export const update = (id: number, change: object) => deferred('TaskUpdate', { taskId: String(id), ...change })
export const claim = (id: number) => update(id, { status: 'in_progress' })
export const finish = (id: number) => update(id, { status: 'completed' })
export const LIST = deferred('TaskList')
export const OK: Step = { text: 'ok' }
/** For a lead that is woken any number of times. */
export const IDLE: Step = { text: 'idle', repeat: true }
export const SHARED = { env: { CLAUDE_CODE_TASK_LIST_ID: '우리-list' } }

export const resultsOf = (s: Scenario, key: string | undefined, request: number) =>
  s.of(key)[request].results.map(({ text }) => text)
export const times = (text: string, part: string) => text.split(part).length - 1
export const lastText = (s: Scenario, key?: string) => s.of(key).at(-1)?.text ?? ''

export const ownFile = (s: Scenario) => join(s.logPath().replace(/\.jsonl$/, ''), 'team', 'team.db')
export const sharedFile = (s: Scenario) => join(s.home, '.latigo', 'teams', '우리-list', 'team.db')

export function sql(file: string, query: string): any[] {
  using db = new Database(file)
  db.run('PRAGMA busy_timeout = 10000')
  return db.query(query).all()
}

export const hooks = (commands: Record<string, string>) => [
  '--settings',
  JSON.stringify({
    hooks: Object.fromEntries(
      Object.entries(commands).map(([event, command]) => [event, [{ hooks: [{ type: 'command', command }] }]]),
    ),
  }),
]
