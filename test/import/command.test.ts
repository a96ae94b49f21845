import { expect, test } from 'bun:test'
import { existsSync, mkdirSync, readdirSync, statSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { startProcess } from '../support/process'
import { needs, until } from '../support/scenario'
import { calls, ID, result, says, titled, transcriptText, user, withTranscript } from './transcript'

const OTHER = ID.replace('0a', 'ff')
const CHAT = [user('the old question'), says('the old answer')]
const filesIn = (folder: string) =>
  existsSync(folder)
    ? readdirSync(folder, { recursive: true, withFileTypes: true }).flatMap((each) => (each.isFile() ? each.name : []))
    : []
const steps = (count: number) =>
  Array.from({ length: count }, (_, n) => [calls(`m${n}`, `c${n}`), result(`c${n}`, 'x'.repeat(1000))]).flat()

test('an import keeps the id, name, model and times, and does not become the latest session', async () => {
  const s = await withTranscript([titled('first'), ...CHAT, titled('the name')], {
    script: [{ text: 'ok' }, { text: 'ok' }],
  })
  const then = new Date('2025-01-02T00:00:00Z')
  utimesSync(s.transcript, then, then)
  const before = s.read(s.transcript)
  await s.run(['-p', 'a newer session'])

  expect((await s.import()).stdout).toBe(`Imported ${ID} (the name).\n`)
  expect(statSync(s.logPath(ID)).mtime).toEqual(then)
  expect(statSync(s.logPath(ID)).mode & 0o777).toBe(0o600)
  expect(s.logEntries(ID)[0]).toMatchObject({ kind: 'user', time: '2025-01-01T00:00:01.000Z' })
  await s.run(['-p', 'more', '--continue'])
  expect(s.requests[1].text).toContain('a newer session')

  s.script([{ text: 'ok', breaksPrefix: true }])
  const resumed = await s.run(['-p', 'more', '--resume', 'the name', '--output-format', 'json'], { model: false })
  expect(resumed.json.session_id).toBe(ID)
  expect(s.requests[2].body.model).toBe('claude-sonnet-5-6')
  expect([s.read(s.transcript), statSync(s.transcript).mtime]).toEqual([before, then])
})

test('a second import changes nothing, and says whether the transcript has grown', async () => {
  const s = await withTranscript(CHAT)
  await s.import(ID)
  const log = s.read(s.logPath(ID))
  s.store([...CHAT, titled('only a name')])
  expect((await s.import(s.transcript)).stdout).toContain('was imported before. Nothing changed.')
  s.store([...CHAT, user('more')])
  expect((await s.import('--json')).json).toMatchObject([{ id: ID, status: 'grown' }])
  expect(s.read(s.logPath(ID))).toBe(log)
})

test("without arguments it takes this folder's, though another shares their key, and passes over empty ones", async () => {
  const s = await withTranscript(CHAT)
  s.store(CHAT, { id: OTHER, cwd: s.repo.replace(/\/repo$/, '.repo') })
  s.store([titled('opened and closed')], { id: ID.replace('0a', 'ee') })
  const run = await s.import('--json')
  expect(run.json.map(({ status }: any) => status).sort()).toEqual(['imported', 'skipped'])
  expect(run.code).toBe(0)
})

test('a byte order mark, CRLF and broken lines cost only those lines', async () => {
  const s = await withTranscript([])
  const text = transcriptText([CHAT[0], '{"type":"user","mess', '', CHAT[1], '[1]'], s.repo)
  s.write('copy.txt', `\ufeff${text.replaceAll('\n', '\r\n')}`)
  expect((await s.import('copy.txt')).stdout).toBe(`Imported ${ID}, but for 2 broken lines.\n`)
  expect(s.logEntries(ID).map(({ kind }) => kind)).toEqual(['user', 'assistant', 'turn_end'])
})

test('a missing, empty or foreign file is named with its fault, and nothing changes', async () => {
  const subagent = transcriptText([user('task', { isSidechain: true })], '/')
  const s = await withTranscript(CHAT, {
    files: { empty: '', 'notes.md': '# Notes\n', data: '{"type":"x"}\n', subagent },
  })
  const run = await s.import('absent', 'empty', 'notes.md', 'data', 'subagent', '.')
  expect(run.stderr.trimEnd().split('\n')).toEqual(
    ['is no file', 'is empty', 'not a Claude Code', 'not a Claude Code', "a subagent's", 'is not a file'].map((cause) =>
      expect.stringContaining(cause),
    ),
  )
  expect(run.code).toBe(1)
  expect(existsSync(join(s.home, '.latigo'))).toBe(false)
})

test('a session of its own with the same id is left alone', async () => {
  const s = await withTranscript(CHAT, { script: [{ text: 'ok' }] })
  await s.run(['-p', 'mine', '--session-id', ID])
  const log = s.read(s.logPath(ID))
  expect((await s.import(ID)).stderr).toContain('a Latigo session already has')
  expect(s.read(s.logPath(ID))).toBe(log)
})

test('--resume finds a name, and without persistence leaves nothing behind', async () => {
  const s = await withTranscript([...CHAT, titled('old work')], { script: [{ text: 'ok' }] })
  const run = await s.run(['-p', 'more', '--resume', 'old work', '--no-session-persistence'])
  expect(run.code).toBe(0)
  expect(s.requests[0].text).toContain('the old answer')
  expect(filesIn(join(s.home, '.latigo'))).toEqual([])
  expect(readdirSync(s.env.TMPDIR ?? '')).toEqual([])
})

test("a session belongs to its transcript's folder", async () => {
  const s = await withTranscript([], { script: [{ text: 'ok' }] })
  mkdirSync(s.path('other'))
  s.store(CHAT, { id: OTHER, cwd: s.path('other') })
  expect((await s.run(['-p', 'more', '--resume', OTHER])).stderr).toContain(`belongs to ${s.path('other')}`)
  s.store(CHAT, { cwd: s.path('gone') })
  expect((await s.run(['-p', 'more', '--resume', ID])).stderr).toContain('sessions adopt')
  expect(s.requests[0].text).toContain('the old answer')
})

test('undo goes back one imported turn, and says that its files are not covered', async () => {
  const local = [user('<command-name>/cost</command-name>'), user('<local-command-stdout>$1</local-command-stdout>')]
  const s = await withTranscript([...CHAT, ...local, user('change it'), ...steps(2), says('changed')])
  await s.import()
  const { stdout } = await s.run(['undo', '--yes'], { model: false })
  expect(stdout).toContain('Undo back to before "change it"')
  expect(stdout).toContain('Not covered by checkpoints:\n  .: this turn was imported')
})

test('a killed import leaves no session, and the next one is whole', async () => {
  const s = await withTranscript([CHAT[0], ...steps(10_000)])
  const home = join(s.home, '.latigo')
  const running = s.start(['sessions', 'import'], { model: false })
  await until(() => filesIn(home).length > 0)
  running.kill('SIGKILL')
  await running.done
  const wasDone = filesIn(home).includes(`${ID}.jsonl`)
  expect((await s.import('--json')).json[0].status).toBe(wasDone ? 'unchanged' : 'imported')
  expect(s.logEntries(ID)).toHaveLength(20_002)
  expect(filesIn(home).sort()).toEqual([`${ID}.jsonl`, 'imported.json'])
})

needs(
  'unshare',
  '--map-root-user',
  '--mount',
  'true',
)('a full disk fails the import and keeps no part of it', async () => {
  const s = await withTranscript([CHAT[0], ...steps(200)])
  const script = `export LATIGO_HOME=$HOME/disk; mkdir $LATIGO_HOME && mount -t tmpfs -o size=64k none $LATIGO_HOME || exit 9
    "$0" sessions import; echo "exit $?"; find $LATIGO_HOME -type f`
  const args = ['--map-root-user', '--mount', 'sh', '-c', script, process.env.LATIGO_TEST_EXECUTABLE ?? '']
  const run = await startProcess('unshare', args, { cwd: s.repo, env: s.env }).done
  expect(run.stderr).toContain('no space left')
  expect(run.stdout).toBe('exit 1\n')
})
