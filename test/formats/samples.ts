// What the recorder puts into the archives, for the tests to look for.
import { createHmac } from 'node:crypto'
import { says, user } from '../import/transcript'
import { call, type Scenario } from '../support/scenario'
import { git } from '../worktrees/helpers'

export const ID = '11111111-1111-4111-8111-111111111111'
export const KEY = 'a-made-up-key-0123456789'
export const SECRET = 'a-made-up-plugin-secret'
/** A short prompt and few tools keep the archives small. */
export const SMALL = ['--system-prompt', 'Be brief.', '--allowedTools', 'Bash,Edit,Write,Workflow', '--tools']

export const CHAT = [user('the old question'), says('the old answer')]
/** A call that waits for its approval. */
export const ASKED = call('Bash', { command: 'touch made' })

/** Only the owner's own chat reaches the main agent, which therefore needs no sandbox. */
export const chatsOn = (account: object) => ({
  agents: { guest: {} },
  channels: { toy: { ...account, strangers: 'pair' } },
  routes: [
    { agent: 'guest', account: 'toy' },
    { agent: 'main', account: 'toy', person: 'ann' },
  ],
})

export const AUTOMATION = {
  agents: { guest: {} },
  webhooks: { ci: { secret: SECRET, prompt: 'Look at it', agent: 'guest' } },
  heartbeats: { main: { proactive: true } },
}

export function sendEvent(url: string, body: string) {
  const headers = { 'x-hub-signature-256': `sha256=${createHmac('sha256', SECRET).update(body).digest('hex')}` }
  return fetch(`${url}/hooks/ci`, { method: 'POST', headers, body })
}

/** A remote for the repository, as a board in PostgreSQL needs. Its name would otherwise be that remote's path. */
export function shareBoard(s: Scenario, url: string) {
  Object.assign(s.env, { LATIGO_DATABASE_URL: url, LATIGO_BOARD: 'sample' })
  git(s, 'init', '-q', '--bare', '-b', 'main', '../remote.git')
  git(s, 'remote', 'add', 'origin', s.path('../remote.git'))
  git(s, 'push', '-q', 'origin', 'main')
}

/** A subcommand that must succeed. */
export async function latigo(s: Scenario, args: string | string[], options: Parameters<Scenario['run']>[1] = {}) {
  const run = await s.run(typeof args === 'string' ? args.split(' ') : args, { model: false, ...options })
  if (run.code !== 0) throw new Error(`latigo ${args} ended with ${run.code}: ${run.stdout}${run.stderr}`)
  return run
}

/** Once there is a memory file, each prompt also asks which ones to recall. */
export const PICKER = { threads: { 'Files:': [{ text: '[]', repeat: true, breaksPrefix: true }] } }
