// The program's own functions: tools, hooks and the permission callback.
import { expect, test } from 'bun:test'
import { existsSync, readdirSync } from 'node:fs'
import { createSdkMcpServer, type Options, tool } from 'latigo'
import { z } from 'zod'
import type { Call } from '../support/fake/types'
import { call, scenario, until } from '../support/scenario'
import { all, ask } from './helpers'

const write = (file_path: string) => call('Write', { file_path, content: 'new' })
const fail = () => {
  throw new Error('it broke')
}

async function run(calls: Call[], options: Options) {
  const s = await scenario({ script: [{ calls }, { text: 'done' }] })
  const messages = await all(ask(s, 'go', options))
  return { s, messages, results: s.requests[1].results }
}

test('a tool gets only valid input, and its failures reach the model', async () => {
  const number = { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] }
  const tools = [
    tool('add', 'Adds', z.object({ a: z.number(), b: z.number().default(1) }), ({ a, b }) => `${a + b}`),
    tool('twice', 'Doubles', number, ({ n }) => ({ content: [{ type: 'text', text: `${Number(n) * 2}` }] })),
    tool('fail', 'Fails', { type: 'object' }, fail),
    tool('mute', 'Returns nothing', { type: 'object' }, (() => {}) as any),
  ]
  const calls = [
    ['add', { a: 2 }],
    ['add', { a: 'x' }],
    ['twice', { n: 4 }],
    ['twice', {}],
    ['fail'],
    ['mute'],
  ] as const
  const { results } = await run(
    calls.map(([name, input]) => call(`mcp__own__${name}`, input)),
    { mcpServers: { own: createSdkMcpServer({ name: 'own', tools }) }, allowedTools: ['mcp__own'] },
  )
  const error = (text: string) => ({ isError: true, text: expect.stringContaining(text) })
  expect(results).toMatchObject([
    { text: '3' },
    error('a: Invalid input'),
    { text: '8' },
    error("required property 'n'"),
    error('it broke'),
    error('neither a string'),
  ])
})

test('a schema that is no use is refused where the tool is made', () => {
  expect(() => tool('t', '', { a: z.string() }, fail)).toThrow('such as z.object')
  expect(() => tool('t', '', z.string(), fail)).toThrow('must have the type "object"')
  const twin = tool('t', '', { type: 'object' }, fail)
  expect(() => createSdkMcpServer({ name: 'own', tools: [twin, twin] })).toThrow('two tools named t')
})

test('only a clear yes from canUseTool allows, and a deny rule is not put to it', async () => {
  const asked: string[] = []
  const answers: Record<string, (input: object) => any> = {
    changed: (input) => ({ behavior: 'allow', updatedInput: { ...input, content: 'changed' } }),
    throws: fail,
    vague: () => true,
    unsendable: (input) => ({ behavior: 'allow', updatedInput: { ...input, size: 1n } }),
  }
  const { s, results } = await run([...Object.keys(answers), 'denied'].map(write), {
    settings: { permissions: { deny: ['Edit(denied)'] } },
    canUseTool(_, input) {
      asked.push(String(input.file_path).replace(/.*\//, ''))
      return answers[asked.at(-1)!](input)
    },
  })
  expect(asked).toEqual(Object.keys(answers))
  expect(readdirSync(s.repo)).toEqual(['changed'])
  expect(s.read('changed')).toBe('changed')
  expect(results[1].text).toContain('it broke')
})

test('hooks see their calls and add context, and one that throws ahead of a call denies it', async () => {
  const { s, results } = await run([write('a.txt'), call('Bash', { command: 'touch b.txt' }), write('c.txt')], {
    allowedTools: ['Edit(a.txt)', 'Bash'],
    canUseTool: () => ({ behavior: 'allow' }),
    hooks: {
      PreToolUse: [{ matcher: 'Bash', hooks: [fail] }],
      PermissionRequest: [{ hooks: [fail] }],
      PostToolUse: [
        {
          hooks: [
            ({ tool_name }) => ({
              hookSpecificOutput: { hookEventName: 'PostToolUse', additionalContext: `saw ${tool_name}` },
            }),
          ],
        },
      ],
      Stop: [{ hooks: [fail] }],
    },
  })
  expect(readdirSync(s.repo)).toEqual(['a.txt'])
  expect(results[1].text).toContain('it broke')
  expect(results[2].text).toContain('it broke')
  expect(s.requests[1].text).toContain('saw Write')
})

test('a hook that never answers denies its call', async () => {
  const hooks = { PreToolUse: [{ timeout: 0.1, hooks: [() => new Promise<void>(() => {})] }] }
  const { s, results } = await run([write('a.txt')], { allowedTools: ['Edit'], hooks })
  expect(results[0].isError).toBe(true)
  expect(readdirSync(s.repo)).toEqual([])
})

test('a prompt whose hook throws never reaches the model', async () => {
  const s = await scenario()
  const messages = await all(ask(s, 'go', { hooks: { UserPromptSubmit: [{ hooks: [fail] }] } }))
  expect(JSON.stringify(messages)).toContain('it broke')
  expect(s.requests).toEqual([])
})

test.each([
  ['question', write('a.txt')],
  ['tool', call('mcp__own__wait')],
])('an interrupt aborts the signal of a waiting %s', async (_, waiting) => {
  const s = await scenario({ script: [{ calls: [waiting] }] })
  let given: AbortSignal | undefined
  const wait = ({ signal }: { signal: AbortSignal }) => {
    given = signal
    return new Promise<never>(() => {})
  }
  const input = (async function* () {
    yield 'go'
    const signal = await until(() => given, 25_000)
    await q.interrupt()
    // While the process lives, since its end aborts every signal.
    await until(() => signal.aborted)
  })()
  const tools = [tool('wait', 'Waits', { type: 'object' }, (_, context) => wait(context))]
  const q = ask(s, input, {
    mcpServers: { own: createSdkMcpServer({ name: 'own', tools }) },
    allowedTools: ['mcp__own'],
    canUseTool: (_name, _input, context) => wait(context),
  })
  expect((await all(q)).at(-1)).toMatchObject({ terminal_reason: 'aborted_tools' })
  expect(existsSync(s.path('a.txt'))).toBe(false)
})

test('a malformed deny rule is reported, and still denies', async () => {
  const s = await scenario({ script: [{ calls: [call('Bash', { command: 'touch a' })] }, { text: 'done' }] })
  let said = ''
  const stderr = (text: string) => (said += text)
  await all(ask(s, 'go', { allowedTools: ['Bash'], disallowedTools: ['Bash(touch *'], stderr }))
  expect(said).toContain('Bash(touch *')
  expect(existsSync(s.path('a'))).toBe(false)
})
