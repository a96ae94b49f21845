import { describe, expect, test } from 'bun:test'
import type { ModelRequest } from '../support/fake/types'
import { scenario } from '../support/scenario'
import { bash, TEXT } from './support'

const calls = [bash('true')]
const replies = (request?: ModelRequest): any[] => request?.body.messages.filter((m: any) => m.role === 'assistant')
const thoughts = (request?: ModelRequest) =>
  replies(request).flatMap((reply) => reply.content.filter((block: any) => block.type === 'thinking'))

describe("Claude's thinking", () => {
  test('returns with its signature, at the next step and after a resume', async () => {
    const s = await scenario({ script: [{ thinking: 'Plan.', calls }, { thinking: '', text: 'done' }, { text: 'ok' }] })
    expect((await s.run(TEXT)).stdout).toBe('done\n')
    expect((await s.run([...TEXT, '--continue'])).stdout).toBe('ok\n')
    const signed = (thinking: string) => ({ type: 'thinking', thinking, signature: expect.stringMatching(/^\w{128}$/) })
    expect(thoughts(s.requests[1])).toEqual([signed('Plan.')])
    expect(thoughts(s.requests[2])).toEqual([signed('Plan.'), signed('')])
  })

  const rejection = { status: 400, message: 'messages.1.content.0: Invalid `signature` in `thinking` block' }

  test('is set aside for good when rejected, and later thinking is kept', async () => {
    const s = await scenario({
      script: [{ thinking: 'Old.', calls }, rejection, { thinking: 'New.', text: 'done', breaksPrefix: true }],
    })
    expect(await s.run(TEXT)).toMatchObject({ code: 0, stderr: expect.stringContaining('thinking, so that was set') })
    expect(thoughts(s.requests[2])).toEqual([])

    s.script([{ text: 'ok' }])
    expect((await s.run([...TEXT, '--continue'])).stderr).toBe('')
    expect(thoughts(s.requests[3])).toMatchObject([{ thinking: 'New.' }])
  })

  test('is blamed only once', async () => {
    const s = await scenario({ script: [{ thinking: 'Old.', calls }, rejection, { ...rejection, breaksPrefix: true }] })
    expect((await s.run(TEXT)).code).toBe(1)
    expect(s.requests).toHaveLength(3)
  })

  test("never reaches another provider, and is still valid after that one's turn", async () => {
    const s = await scenario({
      script: [{ thinking: 'Mine.', text: 'one' }, { thinking: 'Theirs.', text: 'two' }, { text: 'three' }],
    })
    await s.run(TEXT)
    await s.run([...TEXT, '--continue'], { model: 'openai/other', env: s.envFor('chat') })
    expect((await s.run([...TEXT, '--continue'])).stdout).toBe('three\n')
    expect(JSON.stringify(s.requests[1]?.body)).not.toContain('Mine.')
    expect(JSON.stringify(s.requests[2]?.body)).not.toContain('Theirs.')
    expect(thoughts(s.requests[2])).toMatchObject([{ thinking: 'Mine.' }])
  })
})

describe('reasoning over Chat', () => {
  test.each(['reasoning_content', 'reasoning'] as const)('returns in %s, also after a resume', async (field) => {
    const script = [{ thinking: 'Plan.', reasoningField: field, calls }, { text: 'done' }, { text: 'ok' }]
    const s = await scenario({ protocol: 'chat', script })
    expect((await s.run(TEXT)).stdout).toBe('done\n')
    await s.run([...TEXT, '--continue'])
    for (const request of [s.requests[1], s.requests[2]])
      expect(replies(request)[0]).toEqual({
        role: 'assistant',
        content: '',
        tool_calls: expect.any(Array),
        [field]: 'Plan.',
      })
  })

  test('is not given to another model', async () => {
    const script = [
      { thinking: 'Plan.', text: 'one' },
      { text: 'two', breaksPrefix: true },
    ]
    const s = await scenario({ protocol: 'chat', script })
    await s.run(TEXT)
    await s.run([...TEXT, '--continue'], { model: 'openai/other' })
    expect(replies(s.requests[1])).toEqual([{ role: 'assistant', content: 'one' }])
  })

  test('inside think tags is kept out of the answer', async () => {
    const s = await scenario({ protocol: 'chat', script: [{ text: ['<thi', 'nk>Plan.</think>\n\n', 'The answer.'] }] })
    expect((await s.run(TEXT)).stdout).toBe('The answer.\n')
  })
})

describe('how hard the model thinks', () => {
  const ADAPTIVE = { type: 'adaptive', display: 'summarized' }
  const budget = (budget_tokens: number) => ({ type: 'enabled', budget_tokens })

  test.each<[string, string, string, object]>([
    ['sonnet', '', '', { thinking: ADAPTIVE }],
    ['opus', 'max', '', { thinking: ADAPTIVE, output_config: { effort: 'max' } }],
    ['claude-opus-4-6', 'xhigh', '5000', { thinking: ADAPTIVE, output_config: { effort: 'high' } }],
    ['claude-opus-4-8', 'low', '0', { output_config: { effort: 'low' } }],
    ['claude-haiku-4-5', 'high', '', {}],
    ['claude-haiku-4-5', '', '5000', { thinking: budget(5000) }],
    ['claude-haiku-4-5', '', '10', { thinking: budget(1024) }],
    ['claude-haiku-4-5', '', '900000', { thinking: budget(31_999) }],
    ['claude-next', '', '', {}],
    ['claude-next', 'high', '2000', { thinking: budget(2000), output_config: { effort: 'high' } }],
    ['openai/local', '', '5000', {}],
    ['openai/local', 'low', '', { reasoning_effort: 'low' }],
  ])('%s with --effort %p and MAX_THINKING_TOKENS=%p', async (model, effort, MAX_THINKING_TOKENS, expected) => {
    const s = await scenario({ protocol: model.startsWith('openai/') ? 'chat' : 'anthropic', script: [{ text: 'ok' }] })
    await s.run([...TEXT, ...(effort ? ['--effort', effort] : [])], { model, env: { MAX_THINKING_TOKENS } })
    const { thinking, output_config, reasoning_effort } = s.requests[0]?.body ?? {}
    expect<object>({ thinking, output_config, reasoning_effort }).toEqual(expected)
  })
})
