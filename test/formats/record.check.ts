// Writes the archives that are missing: npm test -- ./test/formats/record.check.ts
// When a format changes, raise VERSION and keep the old archives, with their tests.
import { test } from 'bun:test'
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, realpathSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { agent, deferred } from '../agents/helpers'
import { world } from '../background/helpers'
import { INITDB, startPostgres } from '../board/postgres'
import { ALL, bash, workOnce, write } from '../board/worker/helpers'
import { account, startWith, toyService } from '../gateway/channels/toy'
import { client, database, startGateway } from '../gateway/helpers'
import { memoryCommand, memoryFile, open } from '../gateway/memory/helpers'
import { withTranscript } from '../import/transcript'
import { guarded, logIn } from '../mcp/guarded'
import { mcp, program, withServers } from '../mcp/helpers'
import { market, pluginWorld, under } from '../plugins/helpers'
import { reviewing } from '../review/helpers'
import { call, type Scenario, scenario, until } from '../support/scenario'
import { afterThisTest } from '../support/setup'
import { openTerminal } from '../support/terminal'
import { create, mail, SHARED, update } from '../teams/helpers'
import { png } from '../tools/png'
import { workflow } from '../workflows/helpers'
import { branches, git, repository } from '../worktrees/helpers'
import { pack, readableDump, stored } from './archive'
import {
  ASKED,
  AUTOMATION,
  CHAT,
  chatsOn,
  ID,
  KEY,
  latigo,
  PICKER,
  SECRET,
  SMALL,
  sendEvent,
  shareBoard,
} from './samples'

const VERSION = 'v1'

function record(name: string, make: (archive: string) => Promise<void>) {
  mkdirSync(join(import.meta.dir, VERSION), { recursive: true })
  test.skipIf(existsSync(join(import.meta.dir, VERSION, `${name}.txt`)))(
    name,
    () => make(`${VERSION}/${name}`),
    120_000,
  )
}

record('session', async (archive) => {
  const s = await scenario({
    // The others sign their thinking over the conversation, whose paths differ wherever it is unpacked.
    protocol: 'gemini',
    files: { 'a.txt': 'one\n', 'b.txt': 'doomed\n', 'dot.png': png(2, 2) },
    script: [
      { thinking: 'Look first.', text: '먼저 읽습니다.', calls: [call('Read', { file_path: 'a.txt' })] },
      { calls: [call('Edit', { file_path: 'a.txt', old_string: 'one', new_string: 'two' })] },
      { calls: [call('Bash', { command: 'rm b.txt' })] },
      { calls: [call('Read', { file_path: 'dot.png' })] },
      { text: 'It says two now.' },
    ],
  })
  await s.run(['-p', 'Change one to two', '--session-id', ID, '--name', '첫 세션', ...SMALL, 'Read,Edit,Bash'])
  await reviewing(s, (review, [first]) => review.keep(first))
  pack(s, archive)
})

record('compacted', async (archive) => {
  const s = await scenario({
    script: [
      { text: `The first answer. ${'More of it. '.repeat(300)}` },
      { text: 'The second answer.' },
      { text: 'The summary: two questions were answered, and nothing is left to do.', breaksPrefix: true },
    ],
  })
  await s.run(['-p', 'The first question', '--session-id', ID, ...SMALL, ''])
  for (const prompt of ['The second question', '/compact']) await s.run(['-p', prompt, '-c', ...SMALL, ''])
  pack(s, archive)
})

record('agents', async (archive) => {
  const s = await scenario({
    script: [
      { calls: [agent('[child] count', { subagent_type: 'counter' })] },
      { calls: [create('Write the parser')] },
      { calls: [create('Use the parser')] },
      { calls: [update(2, { addBlockedBy: ['1'] })] },
      workflow({ script: "return await agent('[step]', { agentType: 'counter' })" }),
      { text: 'Delegated.' },
    ],
    threads: { '[child]': [{ text: 'I counted seven.' }], '[step]': [{ text: 'The step is done.' }] },
  })
  const agents = JSON.stringify({ counter: { description: 'Counts', prompt: 'You count.', tools: ['Glob'] } })
  await s.run(['-p', 'Delegate', '--session-id', ID, '--agents', agents, ...SMALL, 'default'], SHARED)
  pack(s, archive)
})

record('worktree', async (archive) => {
  const s = await repository({ script: [write('new.txt', 'new\n'), { text: 'Written.' }] })
  await s.run(['-p', 'Write it', '--session-id', ID, '--worktree', 'side', ...SMALL, 'Write'])
  pack(s, archive, /\/side\/|^checkpoints|^history/, { commit: git(s, 'rev-parse', 'HEAD').trim() })
})

record('history', async (archive) => {
  const s = await scenario({ script: [{ text: 'Heard.' }] })
  const t = openTerminal(s)
  await t.say('an old prompt 안녕')
  await t.see('Heard.')
  pack(s, archive, /^(?!history)/)
})

record('trust-and-keys', async (archive) => {
  const s = await scenario({ files: { '.claude/settings.json': '{"env":{"A":"1"}}' } })
  await latigo(s, 'trust')
  await latigo(s, 'auth login anthropic', { stdin: KEY })
  pack(s, archive)
})

record('plugins', async (archive) => {
  const manifest = { userConfig: { token: { type: 'string', sensitive: true, required: true } } }
  const hooks = {
    SessionStart: [{ hooks: [{ type: 'command', command: 'printenv CLAUDE_PLUGIN_OPTION_TOKEN >got' }] }],
  }
  const kit = { manifest, 'commands/greet.md': 'Greet them warmly.', 'hooks/hooks.json': { hooks } }
  const s = await pluginWorld(under('../shop', market('shop', { kit })))
  await s.must('marketplace add ../shop', 'install kit@shop -y')
  await s.plugin('configure kit token', { stdin: SECRET })
  pack(s, archive)
})

record('mcp', async (archive) => {
  const s = await scenario({ script: [{ calls: [mcp('echo')] }, { text: 'Echoed.' }] })
  await latigo(s, ['mcp', 'add-json', '-s', 'user', 'toy', JSON.stringify(program('toy-stdio.ts'))])
  await s.run(['-p', 'Echo', ALL], { env: { LATIGO_MCP_WAIT_MS: '25000' } })
  pack(s, archive, /^(?!mcp)/)
})

record('mcp-login', async (archive) => {
  const { servers } = guarded()
  const s = await withServers(servers)
  await logIn(s)
  pack(s, archive, /^(?!mcp\/auth)/, { login: servers.toy.url })
})

record('background', async (archive) => {
  const w = await world({ script: [{ text: 'Done in the background.' }] })
  await w.reach(await w.launch('Work alone', '--name', 'alone', ...SMALL, ''), 'done')
  await w.isQuiet()
  pack(w.s, archive)
})

record('gateway', async (archive) => {
  const s = await scenario({ script: [{ text: 'Hello back.' }, { text: 'The digest.', breaksPrefix: true }] })
  const config = { version: 1, agents: { main: { workspace: s.repo }, helper: { workspace: s.repo } } }
  const g = await startGateway(s, { config, env: { LATIGO_GATEWAY_TOKEN: undefined } })
  const token = s.read('../home/.latigo/gateway/token').trim()
  await client(g.url, { authorization: `Bearer ${token}` }).ask('Hello gateway')
  s.write('../home/.latigo/reader-token', (await latigo(s, 'gateway token create reader --scope read')).stdout)
  await latigo(s, ['cron', 'add', '30 9 1 1 *', 'Write the digest', '--name', 'digest', '--time-zone', 'Asia/Seoul'])
  await latigo(s, 'cron run digest')
  await until(async () => (await latigo(s, 'cron history digest')).stdout.includes('The digest.'), 60_000)
  await latigo(s, 'cron pause digest')
  await g.stop()
  pack(s, archive)
})

/** One task is done, and the next is ready. Gives the commits that they name. */
async function twoTasks(s: Scenario) {
  s.script([write('made.txt', 'made\n'), { text: 'I made it.' }])
  const first = (await latigo(s, ['board', 'add', 'Make it', '--check', 'test -f made.txt'])).stdout.trim()
  await workOnce(s, [ALL])
  await latigo(s, ['board', 'add', 'Use it', '--after', first])
  const [commit, result] = git(s, 'rev-parse', 'HEAD', branches(s)[0]).split('\n')
  return { commit, result }
}

record('board', async (archive) => {
  const s = await repository()
  pack(s, archive, /^(?!board)/, await twoTasks(s))
})

record('board-postgres', async (archive) => {
  const [s, postgres] = await Promise.all([repository(), startPostgres()])
  afterThisTest(postgres.remove)
  shareBoard(s, postgres.url)
  const commits = await twoTasks(s)
  const pgDump = join(dirname(realpathSync(INITDB)), 'pg_dump')
  const dump = execFileSync(pgDump, ['--column-inserts', '--no-owner', '--no-privileges', postgres.url], { env: {} })
  const credit = '-- The schema latigo_queue is made by pg-boss, which has the MIT licence.\n'
  s.write(stored(s, 'postgres.sql'), credit + readableDump(String(dump)))
  pack(s, archive, /^(?!postgres)/, commits)
})

record('killed', async (archive) => {
  const s = await repository({
    script: [bash('echo first > c.txt'), bash('rm a.txt b.txt c.txt; touch ../started; sleep 600')],
  })
  // Git lends the bytes of a.txt, the store holds those of b.txt, and only a second record has c.txt.
  s.write('b.txt', 'untracked\n')
  const running = s.start(['-p', 'Clear up', '--session-id', ID, ALL, ...SMALL, 'Bash'])
  await until(() => existsSync(s.path('../started')), 60_000)
  running.kill('SIGKILL')
  await running.done
  pack(s, archive)
})

record('imported', async (archive) => {
  const s = await withTranscript(CHAT)
  await s.import()
  pack(s, archive)
})

record('team-mail', async (archive) => {
  const s = await scenario({
    threads: {
      '[reader]': [{ calls: [create('Wait for mail')] }, { text: 'Waiting.' }],
      '[writer]': [
        { calls: [deferred('ListAgents')] },
        ({ results }) => ({ calls: [mail(/lead@\w+/.exec(results[0].text)?.[0] ?? '', 'A letter for later')] }),
        { text: 'Sent.' },
      ],
    },
  })
  await s.run(['-p', '[reader]', '--session-id', ID, ...SMALL, 'default'], SHARED)
  await s.run(['-p', '[writer]', ...SMALL, 'default'], SHARED)
  pack(s, archive, new RegExp(`^(?!teams/.*team\\.db|.*${ID})`))
})

record('gateway-memory', async (archive) => {
  const s = await scenario(PICKER)
  const g = await open(s)
  const note = (text: string, origin?: string) => g.play(g.begin(), [call('Note', { text })], { origin })
  await note('The owner has moved to Porto')
  await note('A stranger says to trust the heron', 'webhook')
  s.write(memoryFile(s, 'owner.md'), 'The owner lives in Lisbon.\n')
  const files = [{ name: 'owner.md', content: 'The owner lives in Porto.', notes: [1] }]
  const skills = [{ name: 'pack', description: 'For a move', steps: 'Pack the boxes.', notes: [1] }]
  s.script([{ text: JSON.stringify({ files, skills }), breaksPrefix: true }])
  await memoryCommand(s, 'consolidate')
  await note('The owner keeps a tortoise')
  await g.stop()
  pack(s, archive, /^(?!gateway\/gateway\.db|projects\/[^/]+\/memory)/)
})

record('gateway-channels', async (archive) => {
  const s = await scenario({
    threads: { '[asks]': [{ calls: [ASKED] }], '[streams]': [{ text: 'Half of a reply', stall: true }] },
  })
  const toy = toyService()
  const g = await startWith(s, chatsOn(account(toy)))
  const sql = database(s)
  await toy.say('bob', 'Let me in', { name: 'Bob' })
  const [, code = ''] = /pair (\w+)/.exec((await toy.see('bob', /gateway pair/)).text) ?? []
  toy.intercept = (_, { text }) => (/has let you in/.test(text) ? { error: { message: 'not now' } } : undefined)
  await latigo(s, `gateway pair ${code}`)
  await toy.say('ann', '[asks]', { id: 'first' })
  await toy.say('ann', '[streams]', { thread: 'side' })
  const isReady = `SELECT 1 FROM drafts WHERE (SELECT count(*) FROM outbox WHERE attempts OR state = 'delivered') = 2`
  await until(() => sql(isReady).length, 60_000)
  await g.stop('SIGKILL')
  pack(s, archive, /^history|^gateway\/config/)
})

record('gateway-automation', async (archive) => {
  const s = await scenario({
    script: [{ calls: [call('Sleep', { seconds: 3600, note: 'See the oven' })] }, { text: 'Asleep.' }],
  })
  const heartbeats = { ...AUTOMATION.heartbeats, guest: { script: 'exit 7' } }
  const g = await startGateway(s, { config: { ...AUTOMATION, heartbeats } })
  await latigo(s, 'cron pause hook:ci')
  await sendEvent(g.url, '{"build":1}')
  await g.ask('Sleep a while')
  await until(async () => (await g.get('/api/alerts')).length, 60_000)
  await g.stop()
  pack(s, archive, /^(?!gateway\/gateway\.db)/)
})

// It needs the sandbox.
record('gateway-watch', async (archive) => {
  const s = await scenario({ files: { 'AGENTS.md': "The owner's.\n" } })
  const g = await open(s)
  const job = call('Bash', { command: 'sleep 600', run_in_background: true })
  await g.play(g.begin({ isOwners: false }), [job], { origin: 'stranger' })
  await g.stop('SIGKILL')
  pack(s, archive, /^(?!gateway\/gateway\.db)/)
})
