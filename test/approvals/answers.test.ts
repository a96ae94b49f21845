import { expect, test } from 'bun:test'
import { symlinkSync } from 'node:fs'
import { scenario } from '../support/scenario'
import { ALLOW, bash, DENY, DONE, host, made, oneByOne, told, userFrame, write } from './host'

const INTERRUPT = { type: 'control_request', request_id: 'stop', request: { subtype: 'interrupt' } }

test('a question names the call, the reason and a rule, and nothing runs until it is allowed', async () => {
  const s = await scenario({ script: oneByOne(bash('ls && touch a')) })
  const { questions, result } = await host(s).turn(() => {
    expect(made(s, 'a')).toEqual([])
    return ALLOW
  })
  const rules = [{ toolName: 'Bash', ruleContent: 'touch a' }]
  expect(questions).toEqual([
    {
      subtype: 'can_use_tool',
      tool_name: 'Bash',
      input: { command: 'ls && touch a' },
      tool_use_id: s.requests[1]?.results[0]?.id,
      decision_reason: '`touch a`: no rule allows it',
      permission_suggestions: [{ type: 'addRules', behavior: 'allow', destination: 'localSettings', rules }],
    },
  ])
  expect(made(s, 'a', '.latigo')).toEqual(['a'])
  expect(result.permission_denials).toEqual([])
  expect(s.logEntries().flatMap(({ decision }) => decision ?? [])).toEqual([
    { verdict: 'allow', reason: 'the user approved it' },
  ])
})

test("a refusal's message reaches the model, which carries on", async () => {
  const s = await scenario({ script: oneByOne(write('a'), write('b')) })
  const { result } = await host(s).turn({ ...DENY, message: 'Use b instead' }, ALLOW)
  expect(told(s)[0]).toBe('Permission denied: it was not approved: Use b instead.')
  expect(made(s, 'a', 'b')).toEqual(['b'])
  expect(result).toMatchObject({ result: 'done', permission_denials: [{ tool_name: 'Write' }] })
})

test('a refusal with interrupt ends the turn, and the session goes on', async () => {
  const s = await scenario({ script: [{ calls: [write('a'), write('b')] }, DONE] })
  const h = host(s)
  const { questions, result } = await h.turn({ ...DENY, message: 'Stop', interrupt: true })
  expect(questions).toHaveLength(1)
  expect(result).toMatchObject({ subtype: 'error_during_execution', terminal_reason: 'aborted_tools' })
  expect((await h.turn()).result.result).toBe('done')
  expect(told(s)).toEqual([expect.stringContaining('Stop'), expect.any(String)])
  expect(made(s, 'a', 'b')).toEqual([])
})

test('a rewritten input runs in place of the call, unless a deny rule or the schema stops it', async () => {
  const s = await scenario({ script: oneByOne(bash('touch a'), bash('touch b'), bash('touch c'), write('d')) })
  const inputs = [{ command: 'touch e' }, { command: 'mkdir f' }, { nonsense: 1 }, { content: 'x', file_path: 'd' }]
  await host(s, ['--disallowedTools', 'Bash(mkdir *)']).turn(
    ...inputs.map((updatedInput) => ({ ...ALLOW, updatedInput })),
  )
  expect(made(s, ...'abcdef')).toEqual(['d', 'e'])
  expect(told(s)).toEqual([
    expect.stringContaining('input to {"command":"touch e"}'),
    expect.stringMatching(/^Permission denied.*Bash\(mkdir \*\) in --disallowedTools/),
    expect.stringMatching(/tool_use_error.*command/s),
    expect.not.stringContaining('The user changed'),
  ])
})

test('an approval does not cover where the path has come to lead during the wait', async () => {
  const s = await scenario({ files: { '../elsewhere/keep': '' }, script: oneByOne(write('out/a')) })
  const { questions } = await host(s).turn(() => {
    symlinkSync('../elsewhere', s.path('out'))
    return ALLOW
  })
  expect(questions[1].decision_reason).toContain('elsewhere/a is outside the working directory')
  expect(made(s, '../elsewhere/a')).toEqual([])
})

test.each([
  [{ subtype: 'error', error: 'handler threw' }, 'handler threw'],
  [{ subtype: 'success' }, 'failed to answer'],
  [{ subtype: 'success', response: { behavior: 'yes' } }, 'declined'],
])('the reply %j is a no', async (response, reason) => {
  const s = await scenario({ script: oneByOne(write('a')) })
  const h = host(s)
  h.say('go')
  const { request_id } = await h.question()
  h.reply('some other question', ALLOW)
  h.write({ type: 'control_response', response: { ...response, request_id } })
  await h.result()
  expect(told(s)).toEqual([expect.stringMatching(`^Permission denied.*${reason}`)])
  expect(made(s, 'a')).toEqual([])
})

test('closing stdin denies the open question and later ones, and the turn finishes', async () => {
  const s = await scenario({ script: oneByOne(write('a'), write('b')) })
  const h = host(s)
  h.say('go')
  await h.question()
  const run = await h.finish()
  expect(run.code).toBe(0)
  expect(told(s)).toEqual(Array(2).fill(expect.stringContaining('closed its input')))
  expect(made(s, 'a', 'b')).toEqual([])
})

test('an interrupt withdraws the open question, and a late yes does nothing', async () => {
  const s = await scenario({ script: oneByOne(write('a')) })
  const h = host(s)
  h.say('go')
  const { request_id } = await h.question()
  expect(await h.request({ subtype: 'interrupt' })).toMatchObject({
    subtype: 'success',
    response: { still_queued: [] },
  })
  expect(await h.frame(({ type }) => type === 'control_cancel_request')).toMatchObject({ request_id })
  expect((await h.result()).terminal_reason).toBe('aborted_tools')
  h.reply(request_id, ALLOW)
  expect((await h.turn()).result.result).toBe('done')
  expect(made(s, 'a')).toEqual([])
})

test('a prompt sent hard on the heels of an interrupt is answered', async () => {
  const s = await scenario({ script: [{ text: 'slow', stall: true }, DONE] })
  const h = host(s, ['--include-partial-messages'])
  h.say('go')
  await h.frame(({ event }) => event?.type === 'content_block_delta')
  h.write([INTERRUPT, userFrame('this instead')].map((frame) => JSON.stringify(frame)).join('\n'))
  const results = (await h.finish()).frames.filter(({ type }) => type === 'result')
  expect(results.map(({ terminal_reason }) => terminal_reason)).toEqual(['aborted_streaming', 'completed'])
  expect(s.requests[1]?.userText).toEndWith('this instead')
})

test('set_permission_mode is answered, then announced, and binds the next call', async () => {
  const s = await scenario({ script: oneByOne(write('a')) })
  const h = host(s)
  await h.request({ subtype: 'set_permission_mode', mode: 'acceptEdits' })
  expect((await h.turn()).questions).toEqual([])
  expect(made(s, 'a')).toEqual(['a'])
  expect((await h.finish()).frames.slice(0, 3)).toMatchObject([
    { response: { subtype: 'success', response: { mode: 'acceptEdits' } } },
    { subtype: 'status', permissionMode: 'acceptEdits' },
    { subtype: 'init', permissionMode: 'acceptEdits' },
  ])
})

test.each([
  ['bypassPermissions', [], 'needs --allow-dangerously-skip-permissions'],
  [
    'auto',
    ['--settings', '{"permissions":{"disableAutoMode":"disable"}}'],
    'turned off by permissions.disableAutoMode',
  ],
  ['delegated', [], 'no permission mode "delegated"'],
])('a switch to %s with %j is refused, by request and by answer', async (mode, args, why) => {
  const s = await scenario({ script: oneByOne(bash('touch a'), bash('touch b')) })
  const h = host(s, args)
  expect(await h.request({ subtype: 'set_permission_mode', mode })).toMatchObject({
    subtype: 'error',
    error: expect.stringContaining(why),
  })
  await h.turn({ ...ALLOW, updatedPermissions: [{ type: 'setMode', mode, destination: 'session' }] })
  expect(made(s, 'a', 'b')).toEqual(['a'])
})

test('bypass can be switched on if the start allowed it', async () => {
  const s = await scenario({ script: [...oneByOne(bash('touch a')), ...oneByOne(bash('touch b'))] })
  const h = host(s, ['--allow-dangerously-skip-permissions'])
  await h.turn()
  await h.request({ subtype: 'set_permission_mode', mode: 'bypassPermissions' })
  await h.turn()
  expect(made(s, 'a', 'b')).toEqual(['b'])
})
