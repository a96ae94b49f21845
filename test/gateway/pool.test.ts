// The pool with real sessions, in this process: from outside, an undo cannot be held at its middle.
import { expect, test } from 'bun:test'
import { sessionOptions } from '../../src/cli/options'
import { openApprovals } from '../../src/gateway/approvals'
import { readConfig } from '../../src/gateway/configuration'
import { openConversations } from '../../src/gateway/conversations'
import { openDatabase } from '../../src/gateway/database'
import { openInbox } from '../../src/gateway/inbox'
import { createBus } from '../../src/gateway/news'
import { openOutbox } from '../../src/gateway/outbox'
import { createPool } from '../../src/gateway/pool'
import { MODELS, type Scenario, scenario, until } from '../support/scenario'
import { afterThisTest } from '../support/setup'

function poolOfOne(s: Scenario) {
  const [env, store, bus] = [s.env, openDatabase(s.env), createBus(console.error)]
  const config = { ...readConfig(env), maxSessions: 1 }
  const pool = createPool(() => gateway)
  const gateway: any = {
    env,
    config,
    store,
    bus,
    pool,
    base: { ...sessionOptions({}, []), env, cwd: s.repo, model: MODELS.anthropic },
    inbox: openInbox(store, bus),
    outbox: openOutbox(store, bus),
    approvals: openApprovals({ config, store }, bus, pool.isDraining),
    conversations: openConversations(store),
    outfitters: [],
    warn: console.error,
    alert: console.error,
    guard: async (work) => void (await work()),
  }
  afterThisTest(() => pool.drain().then(store.close))
  return { ...gateway, begin: () => gateway.conversations.begin({ agent: 'main', cwd: s.repo, isOwners: true }) }
}

test('a full pool keeps a session that is in use, and gives its place away afterwards', async () => {
  const s = await scenario({ script: [{ text: 'my turn' }] })
  const { pool, inbox, begin } = poolOfOne(s)
  const used = begin()
  const mail = inbox.accept({ session: begin().session, origin: 'owner', text: 'go' })
  await pool.withSession(used, async (session) => {
    // Only one that has been idle for a moment is closed.
    const opened = Date.now()
    await until(() => Date.now() > opened)
    pool.tick()
    expect(pool.peek(used.session)).toBe(session)
  })
  const { text } = await until(() => {
    pool.tick()
    return inbox.get(mail.id).result
  })
  expect([text, pool.peek(used.session)]).toEqual(['my turn', undefined])
})
