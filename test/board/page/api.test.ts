import { expect, test } from 'bun:test'
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { bearing, printed } from '../../gateway/api/helpers'
import { type RunningGateway, startGateway } from '../../gateway/helpers'
import { scenario, until } from '../../support/scenario'
import { addAndEnd, asks, boardOf, done, idOf, wish } from './helpers'

const healthOf = async (g: RunningGateway) => (await g.get('/api/health')).parts.find(({ part }) => part === 'board')
const reports = (g: RunningGateway, detail: RegExp) =>
  until(async () => detail.test((await healthOf(g)).detail), 30_000).then(() => healthOf(g))

test('a gateway makes no board, reports one that it cannot read, and follows one that appears', async () => {
  const s = await scenario()
  const folder = join(s.home, '.latigo/board')
  const g = await startGateway(s)
  const socket = await g.events()
  await reports(g, /none yet/)
  expect((await g.get('/api/tasks')).repos).toEqual([])
  expect((await g.request('POST', `/api/tasks/${idOf(1)}/cancel`)).status).toBe(404)
  expect(existsSync(folder)).toBe(false)

  mkdirSync(folder)
  writeFileSync(join(folder, 'board.db'), 'This is no database. '.repeat(100))
  expect(await reports(g, /cannot be used/)).toMatchObject({ isWell: false })
  expect((await g.request('GET', '/api/tasks')).body.error).toContain('cannot be used')
  expect(await g.get('/api/alerts')).toMatchObject([{ text: expect.stringContaining('cannot be followed') }])

  rmSync(folder, { recursive: true })
  const board = await boardOf(s)
  expect(await reports(g, /SQLite/)).toMatchObject({ isWell: true })
  expect((await g.get('/api/tasks')).repos).toEqual([])
  const seen = socket.frames.length
  await board.add('/shop', [wish(1, 'First')])
  await until(async () => (await g.get('/api/tasks')).repos.length > 0)
  await until(() => socket.frames.slice(seen).some(({ list }) => list === 'board'))
})

test("tasks are the owner's, and an approver can only answer, without words, the question that was seen", async () => {
  const s = await scenario()
  const board = await boardOf(s)
  await addAndEnd(board, wish(1, 'Publish'), asks('npm publish'))
  const g = await startGateway(s)
  const holder = async (scope: string) => bearing(g, await printed(s, 'token', 'create', scope, '--scope', scope))
  const [chatter, approver] = [await holder('chat'), await holder('approve')]
  const path = `/api/tasks/${idOf(1)}`
  const question = (await g.get(path)).question.id
  const described = Object.entries<object>((await g.get('/api/openapi.json')).paths).filter(([key]) =>
    key.includes('/tasks'),
  )
  expect(described).toHaveLength(6)
  for (const [key, methods] of described) {
    const who = key.endsWith('/answer') ? chatter : approver
    const { status } = await who.request(Object.keys(methods)[0]!.toUpperCase(), key.replace('{id}', idOf(1)))
    expect([key, status]).toEqual([key, 403])
  }
  const refusal = async (to: string, body: object) => (await approver.request('POST', to, body)).body.error
  const [mirrored] = await until(
    async () => (await approver.get('/api/approvals')).length > 0 && approver.get('/api/approvals'),
  )
  const words = { verdict: 'deny', message: 'Run this instead' }
  expect(await refusal(`${path}/answer`, { ...words, question })).toContain("Only the owner's words")
  expect(await refusal(`/api/approvals/${mirrored.id}`, words)).toContain("Only the owner's words")
  expect(await refusal(`${path}/answer`, { verdict: 'allow', question: 'another' })).toContain('another question')
  await approver.post(`${path}/answer`, { verdict: 'allow', question })
  expect(await board.get(idOf(1))).toMatchObject({
    state: 'ready',
    asked: { answer: { verdict: 'allow', by: 'approve' } },
  })
  await until(async () => (await g.get('/api/approvals')).length === 0)
})

test('a patch is shown by file, with renames, odd names, binary files and an end that was cut', async () => {
  const s = await scenario()
  const diff = [
    ...['diff --git a/old name b/new name', 'similarity index 100%', 'rename from old name', 'rename to new name'],
    ...['diff --git a/logo.png b/logo.png', 'index 1..2 100644', 'Binary files a/logo.png and b/logo.png differ'],
    ...['diff --git "a/caf\\303\\251" "b/caf\\303\\251"', 'deleted file mode 100644', '--- "a/caf\\303\\251"'],
    ...['+++ /dev/null', '@@ -1 +0,0 @@', '-diff --git a/x b/x'],
    ...['diff --git a/a b.txt b/a b.txt', '--- a/a b.txt\t', '+++ b/a b.txt\t', '@@ -1,90 +1,90 @@', '-one', '+tw…'],
  ].join('\n')
  await addAndEnd(await boardOf(s), wish(1, 'Change'), done({ diff }))
  const { work } = await (await startGateway(s)).get(`/api/tasks/${idOf(1)}`)
  expect(work.isDiffCut).toBe(true)
  expect(work.diffs).toEqual([
    { path: 'old name → new name', lines: expect.arrayContaining(['\\ similarity index 100%']) },
    { path: 'logo.png', lines: expect.arrayContaining([expect.stringContaining('Binary files')]) },
    { path: 'café (deleted)', lines: ['@@ -1 +0,0 @@', '-diff --git a/x b/x'] },
    { path: 'a b.txt', lines: ['@@ -1,90 +1,90 @@', '-one', '+tw…'] },
  ])
})
