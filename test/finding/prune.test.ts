import { expect, test } from 'bun:test'
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { scenario, until } from '../support/scenario'
import { backdate, converse, filesHolding, found, holdOpen, idsOf, sessions, store, user } from './helpers'

test('a session 400 days old outlives a run, a list and a search', async () => {
  const s = await scenario()
  const { id } = store(s, [user('ancient')], { daysOld: 400 })
  const latest = await converse(s, 'hello')
  expect(await found(s, 'ancient')).toEqual([id])
  expect(idsOf(await sessions(s, ['list', '--json']))).toEqual([latest, id])
})

test('pruning leaves no trace of a session, and all of the others', async () => {
  const s = await scenario()
  const kept = await converse(s, 'keepsake')
  const id = await converse(s, 'zqxjsecret', ['--name', 'doomed'])
  mkdirSync(join(s.home, '.latigo/plans'), { recursive: true })
  s.write(join(s.home, `.latigo/plans/${id}.md`), 'a plan')
  await found(s, 'zqxjsecret')
  expect(filesHolding(s, 'zqxjsecret')).toHaveLength(3)

  const run = await sessions(s, ['prune', 'doomed', id], { stdin: 'y\n' })
  expect(run.stdout).toMatch(/\[doomed\] zqxjsecret\nDelete 1 session\? .*Deleted 1 session/)
  expect([...filesHolding(s, 'zqxjsecret'), ...filesHolding(s, id)]).toEqual([])
  expect(await found(s, 'keepsake')).toEqual([kept])
  await converse(s, 'afterwards')
  expect((await sessions(s, ['history', '--json'])).json).toMatchObject([{ text: 'afterwards' }, { text: 'keepsake' }])
})

test("an age takes this folder's sessions, and with --all every folder's", async () => {
  const s = await scenario()
  const [old, recent] = [store(s, [user('a')], { daysOld: 31 }), store(s, [user('b')], { daysOld: 29 })]
  const other = store(s, [user('c')], { daysOld: 400, folder: 'other' })
  const prune = async (...args: string[]) =>
    (await sessions(s, ['prune', '--older-than', '30d', '--json', ...args])).json
  expect(await prune('--dry-run', '--yes')).toMatchObject([{ session_id: old.id, status: 'would_prune' }])
  expect(await prune('--yes')).toMatchObject([{ session_id: old.id, status: 'pruned' }])
  expect(await prune('--yes', '--all')).toMatchObject([{ session_id: other.id, status: 'pruned' }])
  expect(idsOf(await sessions(s, ['list', '--all', '--json']))).toEqual([recent.id])
})

test('nothing goes without a choice and a yes', async () => {
  const s = await scenario()
  const { id, log } = store(s, [user('a')], { daysOld: 400 })
  const refusals: [string[], string][] = [
    [['--yes'], 'Say which sessions'],
    [['--all', '--yes'], 'Say which sessions'],
    [['--older-than', '30', '--yes'], 'hours, days or weeks'],
    [[id, '--older-than', '30d', '--yes'], 'not both'],
    [[id, 'unknown', '--yes'], 'No session has the id "unknown"'],
    [['', '--yes'], 'No session has the id ""'],
    [[id, '--json'], '--yes or --dry-run'],
    [[id], '--yes'],
  ]
  for (const [args, message] of refusals)
    expect(await sessions(s, ['prune', ...args])).toMatchObject({ code: 1, stderr: expect.stringContaining(message) })
  expect((await sessions(s, ['prune', id], { stdin: 'n\n' })).stdout).toContain('Nothing was deleted')
  expect(existsSync(log)).toBe(true)
})

test('a locked, foreign or newer session is skipped and named', async () => {
  const s = await scenario()
  const [newer, foreign] = [store(s, [], { version: 2 }), store(s, [])]
  writeFileSync(foreign.log, 'notes\n')
  const locked = await holdOpen(s, 'hello')
  const logs = [newer.log, foreign.log, s.logPath(locked), store(s, [user('a')]).log]
  for (const log of logs) backdate(log, 40)

  const run = await sessions(s, ['prune', '--older-than', '1w', '--yes'])
  expect(run.code).toBe(0)
  expect(run.stdout).toContain(`Skipped ${locked}: It is open in another Latigo process.`)
  expect(run.stdout).toMatch(new RegExp(`Skipped ${newer.id}: .*version 2`))
  expect((await sessions(s, ['prune', locked, '--yes'])).code).toBe(1)
  expect(logs.map((log) => existsSync(log))).toEqual([true, true, true, false])
})

test('a session that is used while the question waits is kept', async () => {
  const s = await scenario()
  const { id, log, append } = store(s, [user('a')])
  const prune = s.start(['sessions', 'prune', id], { model: false, stdin: 'open' })
  await until(() => prune.output.stdout.includes('[y/N]'))
  append(user('more'))
  prune.write('y')
  expect(await prune.done).toMatchObject({ code: 1, stdout: expect.stringContaining('used since') })
  expect(existsSync(log)).toBe(true)
})

test("an adopted session keeps its history, and pruning it clears its old folder's index", async () => {
  const s = await scenario({ files: { 'old/a': '' } })
  const id = await converse(s, 'zqxjsecret', [], 'old')
  expect(await found(s, 'zqxjsecret', '--all')).toEqual([id])
  renameSync(s.path('old'), s.path('new'))
  await sessions(s, ['adopt', s.path('old')], { cwd: 'new' })
  expect(idsOf(await sessions(s, ['history', '--json'], { cwd: 'new' }))).toEqual([id])
  await sessions(s, ['prune', id, '--yes'], { cwd: 'new' })
  expect(filesHolding(s, 'zqxjsecret')).toEqual([])
})
