import { Database } from 'bun:sqlite'
import { expect, test } from 'bun:test'
import { appendFileSync, existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { scenario } from '../support/scenario'
import { converse, found, projectOf, reply, sessions, store, toolUse, user, type World } from './helpers'

const indexOf = (s: World) => join(projectOf(s), 'search/index.sqlite')

test('finds names, prompts, replies, calls and results, in that order', async () => {
  const s = await scenario()
  const named = await converse(s, 'hello', ['--name', 'Walrus hunt'])
  const stored = [
    store(s, [user('the walrus')], { daysOld: 3 }),
    store(s, [user('older walrus')], { daysOld: 4 }),
    store(s, [reply('a walrus')], { daysOld: 2 }),
    store(s, toolUse('Bash', { command: 'cat walrus.txt' }, 'x'), { daysOld: 1 }),
    store(s, toolUse('Read', {}, `${'filler '.repeat(2000)}narwhal ${'filler '.repeat(2000)}the walrus at last`)),
  ]
  const elsewhere = store(s, [user('walrus')], { folder: 'other' })
  const ids = [named, ...stored.map(({ id }) => id)]

  const { json } = await sessions(s, ['search', 'walrus', '--json'])
  expect(json.map((hit: any) => hit.session_id)).toEqual(ids)
  expect(json.map((hit: any) => hit.snippets[0].kind).join()).toBe('name,prompt,prompt,reply,call,result')
  expect(json[5].snippets[0].text).toMatch(/^….{90,110}the walrus at last$/)
  expect(await found(s, 'narwhal')).toEqual([])
  expect(await found(s, 'walrus', '--all', '--limit', '2')).toEqual([named, elsewhere.id])
  expect((await sessions(s, ['search', 'older', 'walrus'])).stdout).toMatch(/^\w{8} .*\n {2}prompt {2}older walrus\n$/)
})

const TEXT = `${'Ünïcödé ﬁller, '.normalize('NFD').repeat(30)}인증 토큰을 API에서 갱신했다. 東京の天気です。数据库连接失败。
${'한글 자모'.normalize('NFD')} Café Straße ПРИВЕТ ＡＢＣ src/auth.ts NEAR a:b --force "quoted" ${'end '.repeat(50)}`

test.each([
  ['인증', '인증'],
  ['토큰', '토큰을'],
  ['토큰 갱신', '토큰을'],
  ['api', 'API에서'],
  ['인증'.normalize('NFD'), '인증'],
  ['한글', '한글'],
  ['天気', '天気'],
  ['京', '東京'],
  ['连接', '连接'],
  ['CAFE', 'Café'],
  ['strasse', 'Straße'],
  ['привет', 'ПРИВЕТ'],
  ['abc', 'ＡＢＣ'],
  ['auth.ts', 'auth.ts'],
  ['quot', 'quoted'],
  ['NEAR', 'NEAR'],
  ['a:b', 'a:b'],
  ['--force', '--force'],
  ['"quoted', 'quoted'],
  ['(café* -near) ^', 'Café'],
  ['증토', undefined],
  ['気天', undefined],
  ['てす', undefined],
  ['cafe OR absent', undefined],
  ['text:cafe', undefined],
])('the query %p finds %p', async (query, expected) => {
  const s = await scenario()
  store(s, [user(TEXT)])
  const { json } = await sessions(s, ['search', '--json', '--', query])
  expect(json.map((hit: any) => hit.snippets[0].text)).toEqual(expected ? [expect.stringContaining(expected)] : [])
})

test.each(['', ' ', '*', '""', '-'])('the query %p is refused, having no word', async (query) => {
  const run = await sessions(await scenario(), ['search', '--', query])
  expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining('nothing to search for') })
})

test('only a search makes the index, which is private and follows a new name', async () => {
  const s = await scenario()
  const id = await converse(s, 'hello', ['--name', 'alpha'])
  expect(existsSync(dirname(indexOf(s)))).toBe(false)
  expect(await found(s, 'alpha')).toEqual([id])
  expect([indexOf(s), dirname(indexOf(s))].map((path) => statSync(path).mode & 0o077)).toEqual([0, 0])
  await converse(s, 'again', ['-c', '--name', 'beta'])
  expect([await found(s, 'alpha'), await found(s, 'beta')]).toEqual([[], [id]])
})

test('reads only what was appended, and a line only once it is whole', async () => {
  const s = await scenario()
  const { id, log, append } = store(s, [user('apple'), reply('ok')])
  await found(s, 'apple')
  writeFileSync(log, readFileSync(log, 'utf8').replace('apple', 'mango'))
  append(user('apple pear'))
  const line = `${JSON.stringify({ id: 'x', parent: null, time: '', ...user('quince') })}\n`
  appendFileSync(log, `damage\n${line.slice(0, 40)}`)
  expect((await sessions(s, ['search', 'apple', '--json'])).json).toMatchObject([{ matches: 2 }])
  expect(await found(s, 'mango')).toEqual([])
  appendFileSync(log, line.slice(40))
  expect(await found(s, 'quince')).toEqual([id])
})

test('follows a log that was replaced or moved, and keeps none of its text', async () => {
  const s = await scenario()
  const { id, log } = store(s, [user('apple')])
  const other = store(s, [user('other')], { folder: 'other' })
  await found(s, 'apple')
  store(s, [user('mango'), user('longer than before')], { id })
  expect([await found(s, 'apple'), await found(s, 'mango')]).toEqual([[], [id]])
  renameSync(log, join(dirname(other.log), basename(log)))
  expect([await found(s, 'mango'), await found(s, 'mango', '--all')]).toEqual([[], [id]])
  expect(readFileSync(indexOf(s)).includes('mango')).toBe(false)
})

test.each<[string, (path: string) => void]>([
  ['deleted', (path) => rmSync(dirname(path), { recursive: true })],
  ['not a database', (path) => writeFileSync(path, 'junk'.repeat(5000))],
  ['damaged inside', (path) => writeFileSync(path, readFileSync(path).fill(7, 4096))],
  ['of another version', (path) => new Database(path).run('DELETE FROM passages; PRAGMA user_version = 99')],
])('an index that is %s is rebuilt', async (_, spoil) => {
  const s = await scenario()
  store(s, [user('apple')])
  await found(s, 'apple')
  spoil(indexOf(s))
  expect((await sessions(s, ['search', 'apple', '--json'])).json).toMatchObject([{ snippets: [{ text: 'apple' }] }])
})

test('searches at the same time each find everything once', async () => {
  const s = await scenario()
  for (let made = 0; made < 15; made++) store(s, Array(5).fill(user(`apple ${'filler '.repeat(10_000)}`)))
  const runs = await Promise.all([1, 2, 3, 4].map(() => sessions(s, ['search', 'apple', '--json'])))
  for (const { json } of runs) expect(json.map((hit: any) => hit.matches)).toEqual(Array(15).fill(5))
})

test('names a log that it cannot search, and an index that it cannot make', async () => {
  const s = await scenario()
  const { id } = store(s, [user('apple')])
  store(s, [user('apple')], { version: 2 })
  const run = await sessions(s, ['search', 'apple', '--json'])
  expect(run.json).toMatchObject([{ session_id: id }])
  expect(run.stderr).toMatch(/Not searched: .* format version 2/)
  rmSync(dirname(indexOf(s)), { recursive: true })
  writeFileSync(dirname(indexOf(s)), '')
  expect((await sessions(s, ['search', 'apple'])).stderr).toContain('Cannot use the search index')
})
