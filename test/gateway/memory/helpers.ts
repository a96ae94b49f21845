import { readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Call, ModelRequest } from '../../support/fake/types'
import { needs, type Scenario, until } from '../../support/scenario'
import { database, startGateway } from '../helpers'

const withSandbox = needs('bwrap', '--unshare-all', '--dev-bind', '/', '/', '--proc', '/proc', 'socat', '-V')
export const sandboxTest = (name: string, body: () => Promise<void>) => withSandbox(name, body, 120_000)

export const DAY = 86_400_000

type Terms = { agent?: string; cwd?: string; isOwners?: boolean; isUnattended?: boolean; replyTo?: object }

/** A gateway whose conversations are put straight into its database, as a channel would put them. */
export async function open(
  s: Scenario,
  start: { config?: object; args?: string[]; env?: Record<string, string> } = {},
) {
  const gateway = await startGateway(s, { ...start, config: { memory: { consolidate: false }, ...start.config } })
  const sql = database(s)

  function begin({ agent = 'main', cwd = s.repo, ...terms }: Terms = {}): string {
    const id = crypto.randomUUID()
    const stored = JSON.stringify({ isOwners: true, ...terms })
    sql('INSERT INTO conversations VALUES (?, NULL, ?, ?, ?, ?)', id, agent, cwd, stored, Date.now())
    return id
  }

  async function send(session: string, text: string, origin = 'owner') {
    const id = crypto.randomUUID()
    const columns = 'id, session, origin, text, images, received'
    sql(`INSERT INTO inbox (${columns}) VALUES (?, ?, ?, ?, '[]', ?)`, id, session, origin, text, Date.now())
    return JSON.parse(await until(() => sql('SELECT result FROM inbox WHERE id = ?', id)[0].result, 60_000))
  }

  /** Has the model make these calls, one reply each, and gives what each returned. */
  async function play(session: string, calls: Call[], { origin = 'owner', text = 'go', breaksPrefix = true } = {}) {
    const results: string[] = []
    const steps = [...calls.map((each) => ({ calls: [each] })), { text: 'done' }]
    s.script(
      steps.map((step, index) => (request: ModelRequest) => {
        if (index > 0) results.push(request.results[0].text)
        // The fake server takes all requests for one conversation's.
        return { ...step, breaksPrefix: breaksPrefix && index === 0 }
      }),
    )
    const { outcome } = await send(session, text, origin)
    if (outcome.reason !== 'completed') throw new Error(`${outcome.message}\n${gateway.output.stderr}`)
    return results
  }
  return { ...gateway, sql, begin, send, play }
}

/** Once the main agent has had a session. */
export function memoryFile(s: Scenario, name = '') {
  const projects = join(s.home, '.latigo/projects')
  return join(projects, String(readdirSync(projects).find((each) => each.startsWith('repo-'))), 'memory', name)
}

export const projectOf = (s: Scenario) => dirname(memoryFile(s))

export const memoryCommand = (s: Scenario, ...args: string[]) => s.run(['gateway', 'memory', ...args], { model: false })
