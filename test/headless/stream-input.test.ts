import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { call, protocols, scenario, until } from '../support/scenario'
import { deliver, outline, PNG, STREAM_OUTPUT } from './helpers'

const STREAMING = ['-p', '--input-format', 'stream-json', ...STREAM_OUTPUT]
const user = (content: unknown) => JSON.stringify({ type: 'user', message: { role: 'user', content } })
const image = (data: string) => ({ type: 'image', source: { type: 'base64', media_type: 'image/png', data } })

test('each message is a turn with its own usage, and the cost adds up', async () => {
  const usage = { output: 1000 }
  const s = await scenario({
    script: [
      { text: 'one', usage },
      { text: 'two', usage },
    ],
  })
  const running = s.start(STREAMING, { stdin: 'open' })
  running.write(user('first'))
  await running.frame((frame) => frame.type === 'result')
  running.write(user([{ type: 'text', text: 'second' }]))
  running.end()
  const { frames, code } = await running.done
  const turn = ['system:init', 'assistant:text', 'result:success']
  expect(outline(frames)).toEqual([...turn, ...turn])
  expect(frames[5]).toMatchObject({ result: 'two', num_turns: 1, usage: { output_tokens: 1000 } })
  expect(frames[5].total_cost_usd).toBeCloseTo(0.02, 9)
  expect(frames[5].session_id).toBe(frames[0].session_id)
  expect(s.requests[1]?.userText).toBe('second')
  expect(code).toBe(0)
})

for (const protocol of protocols) {
  test(`a message that arrives during a turn is taken at the next step (${protocol})`, async () => {
    const wait = call('Bash', { command: 'touch started; until [ -e go ]; do sleep 0.02; done; echo waited' })
    const s = await scenario({ protocol, script: [{ calls: [wait] }, { text: 'both done' }] })
    const running = s.start([...STREAMING, '--allowedTools', 'Bash'], { stdin: 'open' })
    running.write(user('first'))
    await until(() => existsSync(s.path('started')))
    await deliver(running, user('also this'))
    running.end()
    s.write('go', '')
    const { frames } = await running.done
    expect(s.requests[1]).toMatchObject({ userText: 'also this', results: [{ text: 'waited' }] })
    expect(frames.filter((frame) => frame.type === 'result')).toHaveLength(1)
  })

  test(`a message may hold only an image (${protocol})`, async () => {
    const s = await scenario({ protocol, script: [{ text: 'a dot' }] })
    expect((await s.run(STREAMING, { stdin: user([image(PNG)]) })).code).toBe(0)
    expect(s.requests[0]?.images).toMatchObject([{ mediaType: 'image/png', data: PNG }])
  })
}

test('a message that arrives during the last reply gets a turn of its own', async () => {
  const sent = Promise.withResolvers<void>()
  const s = await scenario({
    script: [{ text: 'one', pause: { after: 'first_delta', until: sent.promise } }, { text: 'two' }],
  })
  const running = s.start(STREAMING, { stdin: 'open' })
  running.write(user('first'))
  await until(() => s.requests[0])
  await deliver(running, user('second'))
  running.end()
  sent.resolve()
  const { frames } = await running.done
  expect(frames.flatMap((frame) => frame.result ?? [])).toEqual(['one', 'two'])
})

test('a BOM, CRLF, blank lines and keep-alives are passed over', async () => {
  const s = await scenario({ script: [{ text: 'ok' }] })
  const run = await s.run(STREAMING, { stdin: `\uFEFF{"type":"keep_alive"}\r\n\r\n${user('héllo')}\r\n` })
  expect(run.code).toBe(0)
  expect(s.requests[0]?.userText).toEndWith('héllo')
})

test('a message with shouldQuery false waits for the next turn, and is kept if none comes', async () => {
  const aside = (content: string) => JSON.stringify({ type: 'user', message: { content }, shouldQuery: false })
  const s = await scenario({ script: [{ text: 'one' }, { text: 'two' }] })
  const running = s.start(STREAMING, { stdin: 'open' })
  running.write(`${aside('before')}\n${user('first')}`)
  await running.frame((frame) => frame.type === 'result')
  running.write(aside('after'))
  running.end()
  expect((await running.done).code).toBe(0)
  expect(s.requests).toHaveLength(1)
  expect(s.requests[0]?.userText).toMatch(/before\s+first$/)

  await s.run(['-p', 'second', '--continue'])
  expect(s.requests[1]?.userText).toMatch(/^after\s+second$/)
})
