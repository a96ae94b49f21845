// Writes the archives that are missing: npm test -- ./test/formats/record.check.ts
// When a format changes, raise VERSION and keep the old archives, with their tests.
import { test } from 'bun:test'
import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { agent } from '../agents/helpers'
import { world } from '../background/helpers'
import { ALL, workOnce, write } from '../board/worker/helpers'
import { client, startGateway } from '../gateway/helpers'
import { guarded, logIn } from '../mcp/guarded'
import { mcp, program, withServers } from '../mcp/helpers'
import { market, pluginWorld, under } from '../plugins/helpers'
import { reviewing } from '../review/helpers'
import { call, scenario, until } from '../support/scenario'
import { openTerminal } from '../support/terminal'
import { create, SHARED, sql, update } from '../teams/helpers'
import { png } from '../tools/png'
import { workflow } from '../workflows/helpers'
import { branches, git, repository } from '../worktrees/helpers'
import { pack, stored } from './archive'
import { ID, KEY, latigo, SECRET, SMALL } from './samples'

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
  // The records of whole trees are compressed, and name their folder. Undo needs only the files' contents.
  sql(stored(s, 'checkpoints/store.sqlite'), "DELETE FROM contents WHERE hex(bytes) LIKE '28B52FFD%'")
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

record('board', async (archive) => {
  const s = await repository({ script: [write('made.txt', 'made\n'), { text: 'I made it.' }] })
  const first = (await latigo(s, ['board', 'add', 'Make it', '--check', 'test -f made.txt'])).stdout.trim()
  await workOnce(s, [ALL])
  await latigo(s, ['board', 'add', 'Use it', '--after', first])
  const [commit, result] = git(s, 'rev-parse', 'HEAD', branches(s)[0]).split('\n')
  pack(s, archive, /^(?!board)/, { commit, result })
})
