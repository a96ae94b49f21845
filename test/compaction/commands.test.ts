import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { host, userFrame } from '../approvals/host'
import { JSON_OUTPUT, PNG, type Scenario, STREAM_OUTPUT } from '../headless/helpers'
import type { ProtocolName } from '../support/fake/types'
import { call, protocols, scenario, until } from '../support/scenario'
import { VENDORS } from '../support/vendors'
import { yes } from '../undo/helpers'
import { asksForSummary, compactions, lastText, play, read, SUMMARY, say, stages } from './helpers'

async function twoTurns(protocol?: ProtocolName) {
  const s = await scenario({ protocol, files: { a: 'file-a', b: 'file-b', 'c.png': Buffer.from(PNG, 'base64') } })
  play(s, [
    { thinking: 'Hmm.', calls: [read('a'), read('c.png')] },
    { text: 'reply-one' },
    { calls: [read('b')] },
    { text: 'reply-two' },
  ])
  await say(s, 'prompt-one')
  await say(s, 'prompt-two')
  return s
}
const words = (s: Scenario) => lastText(s).match(/(prompt|reply)-\w+|file-\w|SUMMARY-MARK/g)
const numberOf = async (s: Scenario, label: string) =>
  new RegExp(`^ *(\\d+) .*${label}`, 'm').exec((await say(s, '/context')).stdout)?.[1]

test('/compact takes a focus, reads from the cache, keeps the prompts, and reports', async () => {
  const s = await twoTurns()
  const { json } = await say(s, '/compact the parser', ...JSON_OUTPUT)
  expect(json).toMatchObject({ is_error: false, num_turns: 0, total_cost_usd: expect.any(Number) })
  expect(json.result).toMatch(
    /^Compacted \(summary\): [\d,]+ → [\d,]+ tokens\. Gone: Read a; Read c\.png, reply "reply-one"/,
  )
  expect(s.requests.at(-1).userText).toContain('focus on this: the parser')
  expect(s.requests.at(-1).usage.cacheRead).toBeGreaterThan(s.requests.at(-1).usage.cacheWrite)
  await say(s, 'prompt-three')
  expect(words(s)).toEqual(['prompt-one', 'prompt-two', 'SUMMARY-MARK', 'reply-two', 'prompt-three'])
  expect(s.requests.at(-1).images).toEqual([])
})

test('a /compact that fails is an error, and changes nothing', async () => {
  const s = await twoTurns()
  s.script([{ text: 'OK' }, { text: 'ok', breaksPrefix: true }])
  expect(await say(s, '/compact')).toMatchObject({ code: 1, stderr: expect.stringContaining('next to nothing') })
  await say(s, 'more')
  expect(lastText(s)).toStartWith(s.requests.at(-3).text)
})

test('an interrupted /compact changes nothing', async () => {
  const s = await twoTurns()
  s.script([{ text: SUMMARY, stall: true }])
  const running = s.start(['-p', '/compact', '-c'])
  await until(() => asksForSummary(s.requests.at(-1)))
  running.kill('SIGINT')
  expect([(await running.done).code, stages(s)]).toEqual([130, []])
})

for (const protocol of protocols)
  test(`after /uncompact, the request is the one from before, to the byte (${protocol})`, async () => {
    const s = await twoTurns(protocol)
    const before = (await say(s, '/context dump')).stdout
    await say(s, '/compact')
    expect((await say(s, '/context dump')).stdout).not.toBe(before)
    expect((await say(s, '/uncompact')).stdout).toStartWith('Undid the last compaction')
    expect((await say(s, '/context dump')).stdout).toBe(before)
    expect(await say(s, '/uncompact')).toMatchObject({ code: 1, stderr: 'latigo: There is no compaction to undo.\n' })
  })

test('/uncompact keeps what came since, and goes back one compaction at a time', async () => {
  const s = await twoTurns()
  for (const name of ['three', 'four']) {
    await say(s, '/compact')
    play(s, [{ thinking: 'Aha.', text: `reply-${name}` }])
    await say(s, `prompt-${name}`)
  }
  await say(s, '/uncompact')
  await say(s, 'more')
  expect(words(s)?.join()).toBe(
    'prompt-one,prompt-two,SUMMARY-MARK,reply-two,prompt-three,reply-three,prompt-four,reply-four',
  )
  await say(s, '/uncompact')
  await say(s, 'more')
  expect(words(s)?.join()).toMatch(/^prompt-one,file-a,reply-one,.*reply-two,prompt-three,.*reply-four$/)
})

test('undo goes back across a compaction', async () => {
  const s = await twoTurns()
  await say(s, '/compact')
  await yes(s, 'undo')
  await say(s, 'more')
  expect(words(s)).toEqual(['prompt-one', 'file-a', 'reply-one'])
})

for (const protocol of protocols)
  test(`/context dump is what is then sent (${protocol})`, async () => {
    const s = await twoTurns(protocol)
    const { history } = VENDORS[protocol]
    const { [history]: messages, ...rest } = (await say(s, '/context dump')).json
    await say(s, 'more')
    const unmarked = (value: unknown) => JSON.stringify(value).replaceAll(',"cache_control":{"type":"ephemeral"}', '')
    const { body } = s.requests.at(-1)
    expect(body.sent ?? body).toEqual({ ...rest, [history]: expect.any(Array) })
    expect(unmarked(body[history].slice(0, -1))).toBe(unmarked(messages))
  })

test('/context lists each item with its tokens, and in a new session logs nothing', async () => {
  const s = await scenario({ files: { 'CLAUDE.md': 'Use tabs. '.repeat(400) } })
  const { stdout } = await say(s, '/context')
  expect(stdout).toMatch(/^anthropic\/\S+: about [\d,]+ tokens of 1,000,000 \(0%\)\. Compaction starts at 871,200/)
  expect(stdout).toMatch(/\d+ {2}the tool Bash\n.* 1,\d\d\d {2}\S*CLAUDE\.md.* \(always kept\)/s)
  for (const command of ['/compact', '/clear']) expect((await say(s, command)).code).toBe(0)
  expect(existsSync(`${s.home}/.latigo/projects`)).toBe(false)
})

test('a pinned step outlasts compactions until it is unpinned', async () => {
  const s = await twoTurns()
  expect((await say(s, `/context pin ${await numberOf(s, 'Read b')}`)).stdout).toBe('Pinned: Read b.\n')
  for (const lastAnswer of [['reply-two'], []]) {
    await say(s, '/compact')
    await say(s, 'more')
    expect(words(s)).toEqual(['prompt-one', 'prompt-two', 'file-b', 'SUMMARY-MARK', ...lastAnswer])
  }
  await say(s, `/context unpin ${await numberOf(s, 'Read b \\(pinned\\)')}`)
  await say(s, '/compact')
  await say(s, 'more')
  expect(words(s)).not.toContain('file-b')
})

test('/context drop takes a call with its result, and refuses what is not there', async () => {
  const s = await twoTurns()
  const first = Number(await numberOf(s, 'prompt-one'))
  await say(s, `/context drop ${first}-${first + 1}, ${first + 3}`)
  expect(compactions(s)[0].after).toBeLessThan(compactions(s)[0].before)
  await say(s, 'more')
  expect(words(s)).toEqual(['reply-one', 'file-b', 'reply-two'])
  for (const [command, cause] of [
    ['drop 99', '"99" is not among'],
    ['pin 3-2', '"3-2"'],
    ['drop', 'Say which'],
    ['drop 1', 'always kept: the date'],
    ['nope', 'has no "nope"'],
  ])
    expect(await say(s, `/context ${command}`)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) })
})

test('/clear starts afresh, out of Recall’s reach, and can be undone', async () => {
  const s = await twoTurns()
  await say(s, '/clear')
  play(s, [{ calls: [call('Recall', { query: 'file-a' })] }])
  await say(s, 'prompt-three')
  expect(lastText(s)).toMatch(/Working directory.*prompt-three\nNothing in this conversation/s)
  expect(words(s)).toEqual(['prompt-three'])
  await say(s, '/uncompact')
  play(s, [{ calls: [call('Recall', { query: 'reply-one' })] }])
  await say(s, 'more')
  expect(words(s)).toContain('file-a')
  expect(s.requests.at(-1).results[0].text).toContain('from you: "reply-one"')
})

test.each(['/new endpoint fails, please fix', '/clear\na piped log', '/uncompact 2'])(
  '%j is refused, and changes nothing',
  async (prompt) => {
    const s = await twoTurns()
    expect(await say(s, prompt)).toMatchObject({ code: 1, stderr: expect.stringContaining('takes no argument') })
    expect(stages(s)).toEqual([])
  },
)

for (const protocol of protocols)
  test(`/uncompact joins histories in which the server reused a call id (${protocol})`, async () => {
    const s = await scenario({ protocol, files: { a: 'file-a', b: 'file-b' } })
    for (const [name, command] of [
      ['a', '/compact'],
      ['b', '/uncompact'],
    ]) {
      play(s, [{ calls: [{ ...read(name), id: 'call_0' }] }])
      await say(s, 'go')
      await say(s, command)
    }
    expect((await say(s, 'more')).code).toBe(0)
    expect(words(s)).toEqual(['file-a', 'file-b'])
  })

test('a command that is cancelled with an interrupt is not run', async () => {
  const s = await scenario({ script: [{ calls: [call('Bash', { command: 'touch began; sleep 60' })] }] })
  const h = host(s, ['--allowedTools', 'Bash'])
  h.say('go')
  h.say('/clear')
  await until(() => existsSync(s.path('began')))
  await h.request({ subtype: 'interrupt', cancel_queued: true })
  expect((await h.result()).is_error).toBe(true)
  s.script([{ text: 'on again' }])
  expect((await h.turn()).result.result).toBe('on again')
  await h.finish()
  expect(stages(s)).toEqual([])
})

test('on a stream, a command waits for the turn, and later prompts wait for it, with no log at all', async () => {
  const s = await scenario({ files: { a: 'file-a' } })
  play(s, [{ calls: [read('a')] }, { text: 'reply-one' }, { calls: [call('Recall', { query: 'file-a' })] }])
  const literal = { ...userFrame('/clear'), client_composed: true }
  const stdin = [userFrame('prompt-one'), userFrame('/compact'), literal].map((each) => JSON.stringify(each)).join('\n')
  const { frames } = await s.run(
    ['-p', '--input-format', 'stream-json', ...STREAM_OUTPUT, '--no-session-persistence'],
    { stdin },
  )
  expect(frames.filter(({ type }) => type === 'result').map(({ result }) => result.slice(0, 9))).toEqual([
    'reply-one',
    'Compacted',
    'done',
  ])
  expect(lastText(s)).toMatch(/prompt-one.*SUMMARY-MARK.*\/clear\nFound.*file-a/s)
})

test('any other text that starts with a slash is a prompt', async () => {
  const s = await scenario()
  play(s, [])
  for (const prompt of ['/usr/bin/env is missing', '/compactor', '/clear/x']) {
    await say(s, prompt)
    expect(s.requests.at(-1).userText).toEndWith(prompt)
  }
})
