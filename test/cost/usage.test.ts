import { expect, test } from 'bun:test'
import { appendFileSync, mkdirSync, utimesSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { ID, says, user, withTranscript } from '../import/transcript'
import { scenario } from '../support/scenario'
import { editEntries, MINUTE, session } from './helpers'

const DAY = 24 * 60 * MINUTE
const paid = (dollars: number) => ({ text: 'ok', usage: { output: dollars * 100_000 }, breaksPrefix: true })
const costs = (rows: any[], key: string) => rows.map((row) => [row[key], row.cost_usd])

test('spending is told by project and model, and a fork counts only what it added', async () => {
  const s = await scenario({ files: { 'other/a': '' }, script: [paid(1), paid(2)] })
  const { session_id } = (await s.run(['-p', 'one', '--output-format', 'json'])).json
  await s.run(['-p', 'two', '--resume', session_id, '--fork-session', '--model', 'opus'], { cwd: 'other' })
  // The original is now the newer file.
  utimesSync(s.logPath(session_id), new Date(), new Date(Date.now() + MINUTE))
  const { json } = await s.run(['usage', '--json'], { model: false })
  expect(json.total).toMatchObject({ cost_usd: 5, requests: 2, usage: { output_tokens: 300_000 } })
  expect(costs(json.by_project, 'project')).toEqual([
    [s.path('other'), 4],
    [s.repo, 1],
  ])
  expect(costs(json.by_model, 'model')).toEqual([
    ['anthropic/claude-opus-5-6', 4],
    ['anthropic/claude-sonnet-5-6', 1],
  ])
  expect(json.notes).toEqual([])
})

test('days are local, and --days bounds both the entries and the files that are read', async () => {
  const s = await session()
  await s.say('old', [paid(1)])
  const date = (daysAgo: number) => new Date(Date.now() - daysAgo * DAY).toISOString().slice(0, 10)
  const [day, next] = [date(10), date(9)]
  editEntries(s.logPath(), (entry) => ({ ...entry, time: `${day}T20:00:00.000Z` }))
  await s.say('new', [paid(2)])
  const usage = async (TZ: string, ...args: string[]) =>
    (await s.run(['usage', '--json', ...args], { env: { TZ }, model: false })).json
  expect(costs((await usage('UTC')).by_day, 'day')[0]).toEqual([day, 1])
  expect(costs((await usage('Asia/Seoul')).by_day, 'day')[0]).toEqual([next, 1])
  expect((await usage('UTC', '--days', '5')).total.cost_usd).toBe(2)
  utimesSync(s.logPath(), new Date(), new Date(Date.now() - 40 * DAY))
  expect((await usage('UTC')).total.requests).toBe(0)
  expect((await usage('UTC', '--days', '1e15')).total.cost_usd).toBe(3)
})

test('the chart is to scale, fits 80 columns, is inert, and says what is unknown', async () => {
  const folder = `${'긴 이름'.repeat(12)}\x1b[2J`
  const s = await scenario({ files: { [`${folder}/a`]: '' }, script: [paid(4), paid(1), paid(1)] })
  await s.run(['-p', 'go'])
  await s.run(['-p', 'go', '--model', 'opus'], { cwd: folder })
  await s.run(['-p', 'go', '--model', 'openai/local'], { env: s.envFor('chat') })
  const { stdout } = await s.run(['usage'], { model: false })
  const lines = stdout.split('\n')
  const bar = (label: string) => lines.find((line) => line.includes(label))?.match(/█/g)?.length ?? 0
  expect(bar('opus')).toBe(Math.round(bar('sonnet') / 2))
  expect(bar('opus')).toBeGreaterThan(5)
  expect(stdout).toMatch(/^openai\/local +unknown +100K tokens$/m)
  expect(lines[0]).toEndWith('$6.00 + unknown, in 3 requests')
  expect(stdout).not.toContain('\x1b')
  expect(Math.max(...lines.map((line) => Bun.stringWidth(line)))).toBe(80)
  const { total } = (await s.run(['usage', '--json'], { model: false })).json
  expect(total).toMatchObject({ cost_usd: null, known_cost_usd: 6, unpriced_requests: 1 })
})

test('damaged, foreign, newer and unreadable logs each get a note', async () => {
  const s = await session()
  await s.say('one', [paid(1)])
  const log = s.logPath()
  const beside = () => join(dirname(log), `${crypto.randomUUID()}.jsonl`)
  const uncounted = { id: 'x', time: new Date().toISOString(), kind: 'assistant', model: 'm', parts: [] }
  appendFileSync(log, `{broken\n${JSON.stringify(uncounted)}\n{"still being writ`)
  writeFileSync(beside(), 'a shopping list\n')
  writeFileSync(beside(), '{"format":"latigo-session","version":99}\n')
  writeFileSync(beside(), '')
  mkdirSync(beside())
  const { stdout, stderr, code } = await s.run(['usage'], { model: false })
  expect([code, stdout]).toEqual([0, expect.stringContaining('$1.00, in 1 request')])
  for (const note of ['2 damaged lines', 'is not a Latigo session log', 'format version 99', 'Cannot read'])
    expect(stderr).toContain(note)
  expect(stderr.trim().split('\n')).toHaveLength(4)
})

test('what Claude Code spent is left out of an import and of its fork', async () => {
  const s = await withTranscript([user('question'), says('answer')], { script: [paid(1), paid(2)] })
  await s.import()
  await s.run(['-p', 'more', '--resume', ID, '--fork-session'])
  await s.run(['-p', 'more', '--resume', ID])
  const { json } = await s.run(['usage', '--json', '--days', '9000'], { model: false })
  expect(json.total).toMatchObject({ cost_usd: 3, requests: 2 })
  expect(json.notes).toEqual(['Left out 1 request imported from Claude Code.'])
})

test('no sessions, and a bad --days', async () => {
  const s = await scenario()
  expect((await s.run(['usage'], { model: false })).stdout).toStartWith('Nothing was spent from ')
  const run = await s.run(['usage', '--days', '0'], { model: false })
  expect([run.code, run.stderr]).toEqual([1, expect.stringContaining('whole number above zero')])
})
