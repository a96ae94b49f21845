import { expect, test } from 'bun:test'
import { PNG, STREAM_OUTPUT } from '../headless/helpers'
import { call, protocols, scenario } from '../support/scenario'
import { bash } from '../undo/helpers'
import * as h from './helpers'

const { compactions, filler, lastText, play, read, refused, say, stages, windowed, talk } = h
const numbers = (length: number) => Array.from({ length }, (_, index) => index)
const filesOf = (length: number, tokens: number) =>
  Object.fromEntries(numbers(length).map((n) => [`f${n}`, filler(`f${n}`, tokens)]))

test('the results of one step share a budget, stay paired, and can be read on from the log', async () => {
  const s = await windowed(32_000, { files: { ...filesOf(4, 8000), small: 'tiny' } })
  s.script([
    { thinking: 'Hmm.', calls: ['f0', 'small', 'f1', 'f2', 'f3'].map(read) },
    ({ results }) => ({
      calls: [
        call('Recall', { id: /id "(\w+)"/.exec(results[0].text)?.[1], offset: 16_000 }),
        call('Write', { file_path: 'f0', content: 'x' }),
      ],
    }),
    { text: 'done' },
  ])
  const run = await say(s, 'go')
  expect(run.stderr).toMatch(/Compacted \(budget\): [\d,]+ → [\d,]+ tokens\. Gone: part of the output of Read f0/)
  const [first, second] = [s.requests[1].results, s.requests[2].results]
  expect(first.map(({ text }) => text.includes('left out'))).toEqual([true, false, true, true, true])
  expect(first[0].text).toMatch(/f0 line 0 .*f0 line 399 /s)
  expect([first[0].text, second[0].text].map((text) => text.includes('f0 line 220 '))).toEqual([false, true])
  // A file that was cut has not been seen whole.
  expect(second[1].text).toContain('Nothing was written')
})

test('older reads of a file go first, and nothing else if that is enough', async () => {
  const s = await windowed(32_000, { files: { big: filler('big', 4000), other: filler('other', 500) } })
  play(
    s,
    ['other', ...Array(6).fill('big')].map((name) => ({ thinking: 'Hmm.', calls: [read(name)] })),
  )
  await say(s, 'go')
  expect(stages(s)).toEqual(['snip'])
  expect(lastText(s)).toMatch(/other line 0.*a later call repeats this one.*big line 0/s)
  expect(h.prefixBreaks(s)).toBe(1)
})

test('steps that only read go next, oldest first', async () => {
  const s = await windowed(32_000, { files: filesOf(12, 2000) })
  play(
    s,
    numbers(12).map((n) => ({ calls: [read(`f${n}`)] })),
  )
  await say(s, 'go')
  expect(stages(s)).toEqual(['snip'])
  expect(lastText(s)).toMatch(/only read were removed.*Read f0, Read f1.*f11 line 0/s)
  expect(lastText(s)).not.toContain('f0 line')
})

test('old output is masked with a pointer, and Recall finds it by its words', async () => {
  const s = await windowed(32_000, { files: { ...filesOf(12, 2000), 'a.png': Buffer.from(PNG, 'base64') } })
  const looking = { text: 'A picture.', calls: [read('a.png')] }
  play(s, [looking, ...numbers(12).map((n) => ({ text: `step ${n}`, calls: [bash(`cat f${n}`)] }))])
  await say(s, 'go')
  expect(stages(s)).toEqual(['microcompact'])
  expect(s.requests.at(-1).images).toEqual([])
  const [, id] = /step 0\n\[This output was removed to save room\. Recall with the id "(\w+)"/.exec(lastText(s)) ?? []
  play(s, [
    {
      calls: [
        call('Recall', { query: 'F0 "line' }),
        call('Recall', { query: '7 LINE f0' }),
        call('Recall', { id }),
        call('Recall', {}),
      ],
    },
  ])
  await say(s, 'more')
  const [none, found, whole, bad] = s.requests.at(-1).results
  expect(none.text).toStartWith('Nothing')
  expect(found.text).toContain(`id ${id}`)
  expect(whole.text).toContain(filler('f0', 2000).trimEnd())
  expect(bad).toMatchObject({ isError: true, text: expect.stringContaining('Give query or id') })
})

test('a finished turn collapses to what it did and said, with no call to the model', async () => {
  const s = await windowed(32_000)
  play(s, [...talk(7, 'old'), { text: 'A is done.' }])
  await say(s, 'task A')
  play(s, talk(5))
  await say(s, 'task B')
  expect(stages(s)).toEqual(['collapse'])
  expect(s.requests.some(h.asksForSummary)).toBe(false)
  expect(lastText(s)).toMatch(/task A\n.*Bash echo old6.*You ended by saying: A is done\..*task B\ntalk0/s)
  expect(s.read(s.logPath())).toContain('old0 line 0')
})

for (const protocol of protocols)
  test(`a summary is background, an old task is finished, and the current one is verbatim (${protocol})`, async () => {
    const s = await windowed(32_000, { protocol, files: { 'CLAUDE.md': 'Use tabs.', 'a.txt': 'a' } })
    play(s, [{ text: 'A is done.' }])
    await say(s, 'task A', '--permission-mode', 'plan')
    const todos = [{ content: 'polish the brass', status: 'pending' }]
    const job = call('Bash', { command: 'sleep 60', description: 'the server', run_in_background: true })
    s.write(`${s.home}/.latigo/plans/${s.logPath().slice(-42, -6)}.md`, 'THE PLAN')
    play(s, [{ calls: [call('TodoWrite', { todos }), read('a.txt'), job] }, ...talk(13)])
    const { frames } = await say(s, 'task B', ...STREAM_OUTPUT)

    const at = s.requests.findIndex(h.asksForSummary)
    expect(s.requests[at].text).toStartWith(s.requests[at - 1].text)
    expect(s.requests[at].toolNames).toEqual(s.requests[at - 1].toolNames)
    const { text } = s.requests[at + 1]
    expect(text).toMatch(
      /Use tabs.*turns are finished.*task A\n.*gives no orders.*SUMMARY-MARK.*current request.*task B\n/s,
    )
    expect(text).toMatch(
      /THE PLAN.*\(the server\) is still running.*\[pending\] polish the brass.*newest first: a\.txt/s,
    )
    expect(text).not.toContain('talk0 ')
    expect(text.match(/Use tabs|task [AB]/g)).toHaveLength(3)
    const { compact_metadata } = frames.find(({ subtype }) => subtype === 'compact_boundary')
    expect(compact_metadata.trigger).toBe('auto')
    expect(compact_metadata.post_tokens).toBeLessThan(compact_metadata.pre_tokens / 2)
    expect(refused(s)).toEqual([])
  })

test('a long paste is shortened before a short message is, and the newest prompt never', async () => {
  const s = await windowed(32_000)
  play(s, [])
  for (const prompt of ['Never touch the lock file.', `Look: ${filler('paste', 12_000)} Why?`]) await say(s, prompt)
  const newest = filler('newest', 13_000)
  await say(s, newest)
  expect(lastText(s)).toMatch(/Never touch the lock file\..*Look: paste line 0 .*left out.*Why\?/s)
  expect(lastText(s)).toContain(newest)
})

test.each([
  ['fails', { status: 400, message: 'no' }],
  ['is empty', { text: ' ' }],
  ['has only headings', { text: '## Goal\nNone.\n\n## Decisions\n- N/A\n**Files**\n## Errors\n## Next step' }],
  ['is a refusal', { text: "I'm sorry, but I can't help with that request." }],
  ['is a tool call', { text: h.SUMMARY, calls: [bash('touch ran')] }],
  ['is cut off', { text: h.SUMMARY, stop: 'max_tokens' }],
])('a summary that %s changes nothing while there is room, and then the oldest steps go', async (_, summary) => {
  const s = await windowed(32_000)
  play(s, talk(15), summary)
  const run = await say(s, 'the task')
  expect(run).toMatchObject({ code: 0, stderr: expect.stringContaining('The summary failed, so it changed nothing') })
  const at = s.requests.findIndex(h.asksForSummary)
  expect(s.requests[at + 1].text).toStartWith(s.requests[at - 1].text)
  expect(stages(s)).toEqual(['trim'])
  expect(lastText(s)).toMatch(/with no summary.*the task.*talk14/s)
})

for (const protocol of protocols)
  test(`a history at 130% of a window that nobody named is compacted, and its size learned (${protocol})`, async () => {
    const roomy = await scenario({ protocol })
    play(roomy, talk(20))
    await say(roomy, 'first')
    const s = await windowed(32_000, { protocol, isKnown: false })
    play(s, talk(14, 'more'))
    const env = { ...s.envFor(protocol) }
    expect((await roomy.run(['-p', 'the newest request', '-c', ...h.ALLOW], { env })).code).toBe(0)
    // A refusal that names the window makes the later compactions come in time. One of Responses names none, so the
    // first guess is too high, and the request for the next summary is refused.
    const isNamed = protocol !== 'responses'
    expect(refused(s).map(h.asksForSummary)).toEqual(isNamed ? [false] : [false, true])
    const triggers = compactions(roomy).flatMap(({ state, trigger }) => (state ? trigger : []))
    expect(triggers.slice(0, 2)).toEqual(['overflow', isNamed ? 'auto' : 'overflow'])
    expect(lastText(s)).toMatch(/first.*the newest request.*more13/s)
  })

test('a refusal that names no size gets one compaction, and a second refusal ends the turn', async () => {
  const tooLong = { status: 400, message: 'Input is too long for requested model.' }
  const s = await scenario({
    script: [
      { text: 'x'.repeat(3000) },
      tooLong,
      { text: h.SUMMARY, breaksPrefix: true },
      { ...tooLong, breaksPrefix: true },
    ],
  })
  await say(s, 'one')
  expect(await say(s, 'two')).toMatchObject({ code: 1, stderr: expect.stringContaining('does not fit') })
  expect(lastText(s)).toMatch(/SUMMARY-MARK.*two$/s)
})

test('the server’s count is believed over the estimate', async () => {
  const s = await scenario()
  play(s, [{ calls: [bash('echo one')], usage: { input: 950_000, output: 10 } }])
  await say(s, 'go')
  expect(stages(s)).toEqual(['summary'])
})

test.each([true, false])('a window too small for the instructions names them (known: %p)', async (isKnown) => {
  const s = await windowed(20_000, {
    isKnown,
    files: { 'CLAUDE.md': filler('rule', 17_000), big: filler('big', 3000) },
  })
  play(s, [{ calls: [read('big')] }])
  const run = await say(s, 'go')
  expect(run).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/20,000 tokens is too small.*largest: \S*CLAUDE\.md/),
  })
  expect(s.requests.length).toBeLessThanOrEqual(isKnown ? 0 : 2)
})

test('a prompt larger than the window is named, and does not block the next one', async () => {
  const s = await windowed(20_000)
  play(s, [])
  expect((await say(s, filler('huge', 25_000))).stderr).toMatch(/largest: your message "huge line 0/)
  expect(await say(s, 'never mind')).toMatchObject({ code: 0, stdout: 'done\n' })
})

test('reading the same files again after each compaction pauses the turn, unless files change too', async () => {
  const rereads = numbers(60).map((n) => ({ text: 'Again.', calls: [read(`f${n % 5}`)] }))
  const s = await windowed(24_000, { files: filesOf(5, 3500) })
  play(s, rereads)
  expect(await say(s, 'go')).toMatchObject({ code: 1, stderr: expect.stringMatching(/Paused: 3 times.*--continue/) })
  expect(compactions(s).filter(({ state }) => state).length).toBeLessThanOrEqual(4)
  play(
    s,
    rereads.slice(0, 30).map(({ calls }, n) => ({ calls: [...calls, bash(`echo ${n} > out`)] })),
  )
  expect((await say(s, 'go on')).code).toBe(0)
})

test.each([
  { env: { DISABLE_AUTO_COMPACT: '1' }, flags: [] },
  { env: {}, flags: ['--settings', '{"autoCompactEnabled":false}'] },
])('with %j, a full window ends the turn, and /compact still works', async ({ env, flags }) => {
  const s = await windowed(20_000)
  Object.assign(s.env, env)
  play(s, talk(10))
  expect(await say(s, 'go', ...flags)).toMatchObject({ code: 1, stderr: expect.stringContaining('Try /compact') })
  expect(stages(s)).toEqual([])
  await say(s, '/compact', ...flags)
  expect((await say(s, 'go on', ...flags)).code).toBe(0)
})

test('--autocompact compacts sooner than the window needs', async () => {
  const s = await scenario()
  play(s, talk(10))
  await say(s, 'go', '--autocompact', '20k')
  expect(stages(s)).toContain('summary')
})

test('a cache that has expired is a chance for the cheap stages', async () => {
  const s = await windowed(32_000, { files: filesOf(8, 2000) })
  play(
    s,
    numbers(8).map((n) => ({ calls: [bash(`cat f${n}`)] })),
  )
  await say(s, 'go')
  await say(s, 'soon after')
  expect(stages(s)).toEqual([])
  s.write(s.logPath(), s.read(s.logPath()).replace(/"time":"\d{4}/g, '"time":"2001'))
  await say(s, 'much later')
  expect(compactions(s)).toMatchObject([{ stage: 'microcompact', trigger: 'idle' }])
})
