// Today's executable opens what an earlier one stored. `record.check.ts` made the archives.
import { expect, test } from 'bun:test'
import { existsSync, rmSync } from 'node:fs'
import { INITDB, startPostgres } from '../board/postgres'
import { ALL, workOnce } from '../board/worker/helpers'
import { user, withTranscript } from '../import/transcript'
import { guarded } from '../mcp/guarded'
import { withServers } from '../mcp/helpers'
import { pending } from '../review/helpers'
import { NO_KEY } from '../setup/helpers'
import { needs, type Scenario, scenario } from '../support/scenario'
import { afterThisTest } from '../support/setup'
import { openTerminal } from '../support/terminal'
import { LIST, mail, SHARED } from '../teams/helpers'
import { png } from '../tools/png'
import { workflow } from '../workflows/helpers'
import { git, gitTest, repository } from '../worktrees/helpers'
import { stored, unpack } from './archive'
import { CHAT, ID, KEY, latigo, SECRET, SMALL, shareBoard } from './samples'

const OK = { text: 'ok' }
const NEW = { text: 'ok', breaksPrefix: true }
const QUIET = { code: 0, stderr: '' }

const json = async (s: Scenario, line: string) => (await latigo(s, `${line} --json`)).json
const nameIn = (files: Map<string, string>, pattern: RegExp) => pattern.exec([...files.keys()].join('\n'))?.[1] ?? ''
const head = (s: Scenario) => git(s, 'rev-parse', 'HEAD').trim()

test('a session resumes by its name, with every message, its thinking and its image', async () => {
  const s = await scenario({ protocol: 'gemini', script: [OK] })
  unpack(s, 'v1/session')
  expect(await s.run(['-p', 'And now?', '-r', '첫 세션', ...SMALL, 'Read,Edit,Bash'])).toMatchObject(QUIET)
  const [{ body, text, images }] = s.requests
  expect(text).toMatch(/Change one to two.*먼저 읽습니다.*1\tone.*Edited a\.txt.*no output.*It says two now.*And now/s)
  expect(body.contents[1].parts).toContainEqual(expect.objectContaining({ thoughtSignature: expect.any(String) }))
  expect(images).toMatchObject([{ data: png(2, 2).toString('base64') }])
  expect(await json(s, 'sessions search 읽습니다')).toMatchObject([{ session_id: ID }])
})

test('checkpoints undo a turn, and a review remembers what was kept', async () => {
  const s = await scenario({ files: { 'a.txt': 'two\n' } })
  unpack(s, 'v1/session')
  expect(await pending(s)).toEqual(['deleted b.txt -doomed'])
  await latigo(s, 'undo --yes')
  expect([s.read('a.txt'), s.read('b.txt')]).toEqual(['one\n', 'doomed\n'])
})

gitTest('the tree records of a call that was killed show what it did', async () => {
  const s = await repository()
  unpack(s, 'v1/killed')
  rmSync(s.path('a.txt'))
  await latigo(s, 'undo --yes --files --uncertain')
  expect([s.read('a.txt'), s.read('b.txt')]).toEqual(['one\n', 'untracked\n'])
  const deleted = s.logEntries(ID).filter(({ kind }) => kind === 'changes')[1].files
  expect(deleted.map(({ path }: any) => path)).toEqual(['a.txt', 'b.txt', 'c.txt'])
})

test('an import remembers how far its transcript went', async () => {
  const s = await withTranscript(CHAT)
  unpack(s, 'v1/imported')
  expect((await s.import('--json')).json).toMatchObject([{ status: 'unchanged' }])
  s.store([...CHAT, user('more')])
  expect((await s.import('--json')).json).toMatchObject([{ status: 'grown' }])
})

test('a compacted session resumes from its summary', async () => {
  const s = await scenario({ script: [OK] })
  unpack(s, 'v1/compacted')
  expect(await s.run(['-p', 'And now?', '-r', ID, ...SMALL, ''])).toMatchObject(QUIET)
  expect(s.requests[0].text).toContain('The summary: two questions')
  expect(s.requests[0].text).toContain('The first question')
  expect(s.requests[0].text).not.toContain('More of it. '.repeat(300))
})

test("a child carries on, a workflow repeats no call, and a team's tasks are there", async () => {
  const s = await scenario({ threads: { '[child]': [{ text: 'Eight.' }] } })
  const files = unpack(s, 'v1/agents')
  const [, child = ''] = /agent-(\w+)\.jsonl/.exec(
    [...files].find(([path, text]) => /agent-\w+\.jsonl/.test(path) && text.includes('[child]'))![0],
  )!
  s.script([
    { calls: [LIST] },
    workflow({ resume: nameIn(files, /workflows\/(\w+)/) }),
    { calls: [mail(child, 'Count again')] },
    { ...OK, repeat: true },
  ])
  const agents = JSON.stringify({ counter: { description: 'Counts', prompt: 'You count.', tools: ['Glob'] } })
  expect(await s.run(['-p', 'More', '-r', ID, '--agents', agents, ...SMALL, 'default'], SHARED)).toMatchObject(QUIET)
  const [tasks, resumed] = s.of().flatMap(({ results }) => results.map(({ text }) => text))
  expect(tasks).toBe('#1 [pending] Write the parser\n#2 [pending, blocked by #1] Use the parser')
  expect(resumed).toMatch(/The step is done.*1 in an earlier attempt/s)
  expect(s.of('[child]')[0].text).toMatch(/I counted seven.*Count again/s)
})

test('mail that waited for a session is delivered when it resumes', async () => {
  const s = await scenario({ script: [OK] })
  unpack(s, 'v1/team-mail')
  expect(await s.run(['-p', 'Any news?', '-r', ID, ...SMALL, 'default'], SHARED)).toMatchObject(QUIET)
  expect(s.requests[0].text).toMatch(/Mail from lead@\w{8}, the lead of another session.*\n> A letter for later/)
})

gitTest('a session returns to its worktree, whose record shows that it holds no work', async () => {
  const s = await repository({ script: [OK] })
  const path = stored(s, `${nameIn(unpack(s, 'v1/worktree', { commit: head(s) }), /^(worktrees\/[^/]+)/m)}/side`)
  git(s, 'worktree', 'add', '-q', '-b', 'worktree-side', path)
  const run = await s.run(['-p', 'More', '-r', ID, '--output-format', 'stream-json', ...SMALL, 'Write'])
  expect(run.frames.find(({ subtype }) => subtype === 'init').cwd).toBe(path)
  expect(existsSync(path)).toBe(false)
})

test('the history gives back an old prompt', async () => {
  const s = await scenario()
  unpack(s, 'v1/history')
  const t = openTerminal(s)
  await t.see('❯')
  await t.press('ctrl+r')
  t.type('an old')
  await t.see('an old prompt 안녕')
})

test('a trusted folder stays trusted, and a stored key is used', async () => {
  const s = await scenario({ files: { '.claude/settings.json': '{"env":{"A":"1"}}' }, script: [OK] })
  expect((await s.run(['config', 'list', '--json'], { model: false })).stdout).not.toContain('"applied"')
  unpack(s, 'v1/trust-and-keys')
  expect(await json(s, 'config list')).toMatchObject([{ layer: 'project', status: 'applied' }])
  expect(await s.run(['-p', 'go'], { env: NO_KEY })).toMatchObject(QUIET)
  expect(s.requests[0].headers['x-api-key']).toBe(KEY)
})

test('an installed plugin loads, with its secret and its marketplace', async () => {
  const s = await scenario({ script: [OK] })
  unpack(s, 'v1/plugins')
  expect(await s.run(['-p', '/kit:greet'])).toMatchObject(QUIET)
  expect(s.requests[0].text).toContain('Greet them warmly.')
  expect(s.read('got')).toBe(`${SECRET}\n`)
  expect(await json(s, 'plugin marketplace list')).toMatchObject([{ name: 'shop' }])
})

test('an MCP server starts, and its tool is compared with the one that was approved', async () => {
  for (const isSame of [true, false]) {
    const s = await scenario({ script: [OK] })
    for (const [path, text] of unpack(s, 'v1/mcp'))
      if (!isSame) s.write(stored(s, path), text.replace(/"echo": "\w+"/, '"echo": "other"'))
    const { stderr } = await s.run(['-p', 'go'], { env: { LATIGO_MCP_WAIT_MS: '25000' } })
    expect(stderr).toMatch(isSame ? /^$/ : /toy has changed/)
  }
})

test("an MCP server's login is refreshed with its stored token", async () => {
  const { state, servers } = guarded()
  const s = await withServers(servers)
  unpack(s, 'v1/mcp-login', { login: servers.toy.url })
  Object.assign(state, { access: 'expired', issued: 1, refresh: 'dummy-refresh-1' })
  expect((await latigo(s, 'mcp list')).stdout).toContain('connected, 2 tools')
  expect(state.refreshes).toBe(1)
})

test('a background run is listed, with its log', async () => {
  const s = await scenario()
  unpack(s, 'v1/background')
  expect(await json(s, 'agents')).toMatchObject([{ name: 'alone', state: 'done', prompt: 'Work alone' }])
  expect((await latigo(s, 'logs alone')).stdout).toContain('Done in the background.')
})

async function expectTwoTasks(s: Scenario) {
  const tasks = await json(s, 'board list')
  const [done, next] = ['Make it', 'Use it'].map((prompt) => tasks.find((each: any) => each.prompt === prompt))
  expect([done, next]).toMatchObject([{ state: 'done', check: 'test -f made.txt' }, { after: [done.id] }])
  expect((await latigo(s, `board show ${done.id} --diff`)).stdout).toContain('+made')
  expect((await latigo(s, `board logs ${done.id}`)).stdout).toContain('I made it.')

  git(s, 'branch', done.branch)
  await workOnce(s, [ALL])
  expect(s.requests[0].text).toMatch(/(?=.*I made it)(?=.*Use it)/s)
}

gitTest("the board keeps a finished task's result and log, and a worker takes the next", async () => {
  const s = await repository({ script: [NEW] })
  unpack(s, 'v1/board', { commit: head(s), result: head(s) })
  await expectTwoTasks(s)
})

needs(INITDB)(
  'so does a board in PostgreSQL',
  async () => {
    const [s, postgres] = await Promise.all([repository({ script: [NEW] }), startPostgres()])
    afterThisTest(postgres.remove)
    shareBoard(s, postgres.url)
    const dump = unpack(s, 'v1/board-postgres', { commit: head(s), result: head(s) }).get('postgres.sql')
    // This clock may be behind the recorder's.
    await postgres.query(postgres.url, `${dump}; UPDATE latigo_queue.job SET start_after = now()`)
    await expectTwoTasks(s)
  },
  120_000,
)
