// Conversations through the SDK, with the real executable.
import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { z } from 'zod'
import { call, scenario, until } from '../support/scenario'
import { all, ask, prompts, resultsOf, turn } from './helpers'

const write = (file_path: string) => call('Write', { file_path, content: 'new' })

test("a prompt is data, the system prompt is Latigo's own, and only messages are yielded", async () => {
  const [prompt, text] = ['--dangerously-skip-permissions 안녕\u2028"x"\n', '답\u2028'.repeat(30_000)]
  const s = await scenario({ script: [{ text }] })
  const messages = await all(ask(s, prompt, { appendSystemPrompt: '--Be brief.' }))
  expect(messages.map(({ type }) => type).sort()).toEqual(['assistant', 'result', 'system', 'user'])
  expect(messages.find(({ subtype }) => subtype === 'init').permissionMode).toBe('default')
  expect(messages.at(-1)).toMatchObject({ result: text, is_error: false, receipt: { files_changed: [] } })
  expect(s.requests[0].userText).toContain(prompt)
  expect(s.requests[0].system).toMatch(/Latigo.*--Be brief\./s)
})

test('a system prompt too long for a command line, and verbatim prompts', async () => {
  const systemPrompt = 'Be calm. '.repeat(16_000)
  const s = await scenario({ files: { 'a.txt': 'the contents' }, script: [{ text: 'ok' }] })
  await all(ask(s, '/clear @a.txt', { systemPrompt, verbatimPrompts: true }))
  expect(s.requests[0].system).toStartWith(systemPrompt.trim())
  expect(s.requests[0].userText).toContain('/clear @a.txt')
  expect(s.requests[0].text).not.toContain('the contents')
})

test('a command that calls no model ends the query too', async () => {
  expect(resultsOf(await all(ask(await scenario(), '/cost')))).toMatchObject([{ is_error: false }])
})

test('an input with no prompts ends it', async () => {
  expect(await all(ask(await scenario(), (async function* () {})()))).toEqual([])
})

test('an interrupt ends the turn, and the next has the new mode and model', async () => {
  const s = await scenario({
    script: [{ text: 'Well', stall: true }, { calls: [write('a.txt')], breaksPrefix: true }, { text: 'done' }],
  })
  const input = prompts()
  const q = ask(s, input.stream)
  input.say('first')
  const first = turn(q)
  await until(() => s.requests.length === 1, 25_000)
  await q.interrupt()
  expect((await first).at(-1)).toMatchObject({ subtype: 'error_during_execution', is_error: true })

  await expect(q.setPermissionMode('bypassPermissions')).rejects.toThrow(/bypass/i)
  await q.setPermissionMode('acceptEdits')
  await q.setModel('haiku')
  input.say('second')
  input.end()
  expect(resultsOf(await all(q))).toMatchObject([{ result: 'done', receipt: { files_changed: ['a.txt'] } }])
  expect(s.requests[1].body.model).toContain('haiku')
  await expect(q.interrupt()).rejects.toThrow('The query has ended.')
})

test('files can be rewound on seeing the last result', async () => {
  const s = await scenario({ script: [{ calls: [write('a.txt')] }, { text: 'done' }] })
  const q = ask(s, 'go', { permissionMode: 'acceptEdits' })
  const { uuid } = (await turn(q)).find(({ isReplay }) => isReplay)
  expect(await q.rewindFiles(uuid, { dryRun: true })).toMatchObject({
    filesChanged: [expect.stringContaining('a.txt')],
  })
  expect(s.read('a.txt')).toBe('new')
  expect(await q.rewindFiles(uuid)).toMatchObject({ canRewind: true })
  expect(existsSync(s.path('a.txt'))).toBe(false)
  await all(q)
})

test('resume carries on, and a fork leaves the original alone', async () => {
  const s = await scenario({ script: [{ text: 'one' }, { text: 'two' }, { text: 'three', breaksPrefix: true }] })
  const idOf = async (prompt: string, options = {}) => resultsOf(await all(ask(s, prompt, options)))[0].session_id
  const resume = await idOf('the start')
  expect(await idOf('in the copy', { resume, forkSession: true })).not.toBe(resume)
  expect(await idOf('the end', { resume })).toBe(resume)
  expect(s.requests[1].text).toContain('the start')
  expect(s.requests[2].text).toContain('the start')
  expect(s.requests[2].text).not.toContain('in the copy')
})

test("an answer has its schema's transforms, and one that fails a refinement throws", async () => {
  const answer = (name: string) => ({ calls: [call('StructuredOutput', { name })], breaksPrefix: true })
  const s = await scenario({ script: [answer(' ok '), answer('bad')] })
  const name = z.string().transform((text) => text.trim())
  const schema = z.object({ name: name.refine((text) => text !== 'bad', 'is taken') })
  const run = () => all(ask(s, 'go', { outputFormat: { type: 'json_schema', schema } }))
  expect((await run()).at(-1).structured_output).toEqual({ name: 'ok' })
  await expect(run()).rejects.toThrow('name: is taken')
})

test('a turn that fails is a result, not an exception', async () => {
  const s = await scenario({ script: [{ calls: [call('Glob', { pattern: '*' })] }] })
  expect((await all(ask(s, 'go', { maxTurns: 1 }))).at(-1)).toMatchObject({ subtype: 'error_max_turns' })
})

test('a consumer that reads nothing for a whole turn holds up no question and loses no message', async () => {
  const text = Array.from({ length: 3000 }, (_, n) => `${n} `)
  const s = await scenario({ script: [{ text, calls: [write('a.txt')] }, { text: 'done' }] })
  const q = ask(s, 'go', { includePartialMessages: true, canUseTool: () => ({ behavior: 'allow' }) })
  await q.next()
  await until(() => s.requests.length === 2, 25_000)
  const deltas = (await all(q)).map(({ event }) => event?.delta?.text ?? '')
  expect(deltas.join('')).toBe(`${text.join('')}done`)
})

test('a child in the background can still ask after the first result', async () => {
  const firstResult = Promise.withResolvers<void>()
  const s = await scenario({
    script: [
      { calls: [call('Agent', { description: 'Write', prompt: '[child] Write it', run_in_background: true })] },
      { text: 'started' },
      { text: 'reported' },
    ],
    threads: { '[child]': [() => firstResult.promise.then(() => ({ calls: [write('a.txt')] })), { text: 'wrote' }] },
  })
  const q = ask(s, 'go', { canUseTool: () => ({ behavior: 'allow' }) })
  await turn(q)
  const rest = all(q)
  firstResult.resolve()
  expect(resultsOf(await rest)).toMatchObject([{ result: 'reported' }])
  expect(s.read('a.txt')).toBe('new')
})
