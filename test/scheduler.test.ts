import { describe, expect, test } from 'bun:test'
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { bash, GO, pidIn, type Scenario } from './shell/helpers'
import type { Call, ProtocolName, Step } from './support/fake/types'
import { call, protocols, runCalls, scenario, until } from './support/scenario'

const read = (file_path: string) => call('Read', { file_path })
const write = (file_path: string, content: string) => call('Write', { file_path, content })
const made = (s: Scenario, ...files: string[]) => files.filter((file) => existsSync(s.path(file)))

describe.each(protocols)('while a reply streams (%s)', (protocol: ProtocolName) => {
  // Reading is invisible from outside, but for the copy that Latigo keeps of an image.
  const PIXEL = Buffer.from(
    'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
    'base64',
  )
  const files = { 'a.txt': 'old\n', 'pixel.png': PIXEL }
  const hasReadImage = (s: Scenario) =>
    readdirSync(s.home, { recursive: true, encoding: 'utf8' }).some(
      (name) =>
        statSync(join(s.home, name), { throwIfNoEntry: false })?.size === PIXEL.length && name.includes('blobs/'),
    )

  /** Holds the reply in its last call until the reads have run, and changes `a.txt` before it goes on. */
  async function runPaused(calls: Call[], fault: Step, ...later: Step[]) {
    const resume = Promise.withResolvers<void>()
    const first = { calls, pause: { after: 'mid_call' as const, until: resume.promise }, ...fault }
    const s = await scenario({ protocol, files, script: [first, ...later, { text: 'done' }] })
    const latigo = s.start(GO)
    await until(() => hasReadImage(s))
    const madeEarly = made(s, 'new.txt', 'touched')
    s.write('a.txt', 'changed\n')
    resume.resolve()
    expect((await latigo.done).code).toBe(0)
    return { s, madeEarly, results: s.requests.at(-1)?.results ?? [] }
  }

  test('its first reads run, and nothing else does', async () => {
    const calls = [read('a.txt'), read('pixel.png'), write('new.txt', 'x'), read('a.txt'), bash('touch touched')]
    const { s, madeEarly, results } = await runPaused(calls, {})
    expect(madeEarly).toEqual([])
    expect([results[0]?.text, results[3]?.text]).toEqual(['1\told', '1\tchanged'])
    expect(made(s, 'new.txt', 'touched')).toHaveLength(2)
  })

  test('what they read is discarded if the reply then fails', async () => {
    const calls = [read('a.txt'), read('pixel.png'), bash('touch touched')]
    const { s, results } = await runPaused(calls, { cut: 'all_calls' }, { calls: [read('a.txt')] })
    expect(results).toMatchObject([{ text: '1\tchanged' }])
    expect(readFileSync(s.logPath(), 'utf8')).not.toContain('\\told')
    expect(made(s, 'touched')).toEqual([])
  })
})

describe('the calls of one reply', () => {
  test.each(protocols)('see what the earlier ones did (%s)', async (protocol) => {
    const calls = [write('a', 'one\n'), read('a'), bash('sleep 0.1; echo two > a'), read('a'), bash('cat a')]
    const { results } = await runCalls(calls, { protocol })
    expect([1, 3, 4].map((index) => results[index]?.text)).toEqual(['1\tone', '1\ttwo', 'two'])
  })

  test('get their results in call order, however many and whichever ends first', async () => {
    const names = Array.from({ length: 25 }, (_, index) => `f${index}`)
    const calls = [call('Grep', { pattern: 'f24' }), call('Missing'), ...names.map(read)].map((one, index) => ({
      ...one,
      id: `toolu_${index}`,
    }))
    const { s, results } = await runCalls(calls, { files: Object.fromEntries(names.map((name) => [name, name])) })
    const ids = calls.map(({ id }) => id)
    expect(results.map(({ id }) => id)).toEqual(ids)
    expect(results.slice(2).map(({ text }) => text)).toEqual(names.map((name) => `1\t${name}`))
    expect(s.logEntries().flatMap((entry) => (entry.kind === 'tool_result' ? entry.callId : []))).toEqual(ids)
  })

  test('start together if they read, ten at most, and alone if they write', async () => {
    const { s } = await runCalls([...Array(12).fill(read('a')), write('b', ''), write('c', ''), read('a')], {
      files: { a: 'a' },
    })
    const marks: Record<string, string> = { tool_start: '(', tool_result: ')' }
    const order = s.logEntries().map((entry) => marks[entry.kind] ?? '')
    expect(order.join('')).toBe(`${'('.repeat(10)})()(${')'.repeat(10)}()()()`)
  })

  test('are in the log before they run', async () => {
    const { results } = await runCalls([{ ...bash('tail -n 1 ~/.latigo/projects/*/*.jsonl'), id: 'toolu_self' }])
    expect(JSON.parse(results[0]?.text ?? '')).toMatchObject({
      kind: 'tool_start',
      callId: 'toolu_self',
      decision: { verdict: 'allow' },
    })
  })

  test('each get one result when an interrupt comes during the second', async () => {
    const calls = [bash('echo first'), bash('echo so far; echo $$ > pid; sleep 60'), bash('touch third')]
    const s = await scenario({ script: [{ calls }, { text: 'done' }] })
    const latigo = s.start(GO)
    await pidIn(s, 'pid')
    latigo.kill('SIGINT')
    expect((await latigo.done).code).toBe(130)
    expect(s.logEntries().filter((entry) => entry.kind === 'tool_result')).toHaveLength(3)

    await s.run([...GO, '--continue'])
    expect(s.requests[1]?.results).toMatchObject([
      { isError: false, text: 'first' },
      { isError: true, text: expect.stringMatching(/interrupted.*effects are unknown.*so far/s) },
      { isError: true, text: expect.stringContaining('not run') },
    ])
    expect(made(s, 'third')).toEqual([])
  })
})

describe('later calls with side effects', () => {
  const skipped = { isError: true, text: expect.stringContaining('Not run: an earlier shell command') }

  test.each([
    ['fails', bash('exit 2')],
    ['times out', bash('sleep 60', { timeout: 50 })],
  ])('are cancelled when a command %s, while reads finish', async (_, command) => {
    const s = await scenario({
      files: { a: 'still read' },
      script: [
        { calls: [command, write('b', ''), read('a'), bash('touch c')] },
        { calls: [bash('touch next-reply')] },
        { text: 'done' },
      ],
    })
    await s.run(GO)
    expect(s.requests[1]?.results).toMatchObject([{ isError: true }, skipped, { text: '1\tstill read' }, skipped])
    expect(made(s, 'b', 'c', 'next-reply')).toEqual(['next-reply'])
  })

  test('run after a denied command', async () => {
    const s = await scenario({ script: [{ calls: [bash('touch a'), write('b', '')] }, { text: 'done' }] })
    await s.run(['-p', 'go', '--allowedTools', 'Write'])
    expect(s.requests[1]?.results[0]?.text).toStartWith('Permission denied')
    expect(made(s, 'a', 'b')).toEqual(['b'])
  })

  test('run after a failed read, or a search that finds nothing', async () => {
    const { s, results } = await runCalls([read('missing'), bash('grep needle /dev/null'), write('b', '')])
    expect(results.map(({ isError }) => isError)).toEqual([true, false, false])
    expect(made(s, 'b')).toEqual(['b'])
  })
})
