import { expect, test } from 'bun:test'
import { call, protocols, scenario } from '../support/scenario'
import { JSON_OUTPUT, outline, PNG, STREAM_OUTPUT } from './helpers'

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/
const files = { 'a.txt': 'alpha\n' }
const readA = call('Read', { file_path: 'a.txt' })

test('text output is the last reply and a newline, and nothing else', async () => {
  const s = await scenario({ files, script: [{ text: 'Looking.', calls: [readA] }, { text: ['It says ', 'alpha.'] }] })
  expect(await s.run(['-p', 'go'])).toMatchObject({ code: 0, stdout: 'It says alpha.\n', stderr: '' })
})

test('text output with --verbose shows the calls on stderr, and lets no escape code through', async () => {
  const calls = [readA, call('Read', { file_path: '\x1b[2Jgone.txt' })]
  const s = await scenario({ files, script: [{ calls }, { text: 'done' }] })
  const run = await s.run(['-p', 'go', '--verbose'])
  expect(run.stdout).toBe('done\n')
  expect(run.stderr).toContain('Read a.txt\n')
  expect(run.stderr).toMatch(/failed: .*gone\.txt/)
  expect(run.stderr).not.toContain('\x1b')
})

test('json output is one result, with the usage and cost of every step', async () => {
  const s = await scenario({
    files,
    script: [
      { calls: [readA], usage: { input: 1000, output: 100, cacheWrite: 2000 } },
      { calls: [readA], usage: { input: 10, output: 100, cacheRead: 2000 } },
      { text: 'hi', usage: { input: 10, output: 50, cacheRead: 3000 } },
    ],
  })
  const { json, stdout } = await s.run(['-p', 'go', ...JSON_OUTPUT])
  const cost = expect.closeTo((1020 * 2 + 250 * 10 + 5000 * 0.1 + 2000 * 2.5) / 1e6, 9)
  expect(stdout.split('\n')).toHaveLength(2)
  expect(json).toEqual({
    type: 'result',
    subtype: 'success',
    is_error: false,
    api_error_status: null,
    result: 'hi',
    num_turns: 3,
    duration_ms: expect.any(Number),
    duration_api_ms: expect.any(Number),
    stop_reason: 'end_turn',
    terminal_reason: 'completed',
    total_cost_usd: cost,
    cache_misses: expect.any(Array),
    permission_denials: [],
    receipt: { files_changed: [], checks: [], edited_after_last_check: false },
    session_id: expect.stringMatching(UUID),
    uuid: expect.stringMatching(UUID),
    usage: { input_tokens: 1020, output_tokens: 250, cache_creation_input_tokens: 2000, cache_read_input_tokens: 5000 },
    modelUsage: {
      'claude-sonnet-5-6': {
        inputTokens: 1020,
        outputTokens: 250,
        cacheReadInputTokens: 5000,
        cacheCreationInputTokens: 2000,
        webSearchRequests: 0,
        costUSD: cost,
        contextWindow: 1_000_000,
        maxOutputTokens: 32_000,
      },
    },
  })
  expect(s.logPath()).toEndWith(`${json.session_id}.jsonl`)
})

test('json output with --verbose is an array of every message', async () => {
  const s = await scenario({ files, script: [{ calls: [readA] }, { text: 'hi' }] })
  const { json } = await s.run(['-p', 'go', ...JSON_OUTPUT, '--verbose'])
  expect(outline(json)).toEqual([
    'system:init',
    'assistant:tool_use',
    'user:tool_result',
    'assistant:text',
    'result:success',
  ])
})

for (const protocol of protocols) {
  test(`stream-json has a frame for each block and each result, in order (${protocol})`, async () => {
    const calls = [readA, call('Read', { file_path: 'gone.txt' })]
    const s = await scenario({
      protocol,
      files,
      script: [{ thinking: 'Hmm.', text: 'Looking.', calls }, { text: 'hi' }],
    })
    const { frames } = await s.run(['-p', 'go', ...STREAM_OUTPUT])
    expect(outline(frames)).toEqual([
      'system:init',
      'assistant:thinking',
      'assistant:text',
      'assistant:tool_use',
      'assistant:tool_use',
      'user:tool_result',
      'user:tool_result',
      'assistant:text',
      'result:success',
    ])
    const [init, thought, said, first, second, found, missing, answer] = frames
    expect(new Set(frames.map((frame) => frame.session_id))).toEqual(new Set([init.session_id]))
    expect(new Set(frames.map((frame) => frame.uuid)).size).toBe(frames.length)
    expect(new Set([thought, said, first, second].map(({ message }) => message.id)).size).toBe(1)
    expect(answer.message.id).not.toBe(said.message.id)
    expect(said.parent_tool_use_id).toBeNull()
    expect(said.message).toEqual({
      id: expect.stringMatching(/^msg_/),
      type: 'message',
      role: 'assistant',
      model: init.model,
      content: [{ type: 'text', text: 'Looking.' }],
      stop_reason: null,
      stop_sequence: null,
      usage: expect.objectContaining({ output_tokens: s.requests[0]?.usage?.output }),
    })
    const [use] = first.message.content
    expect(use).toEqual({ type: 'tool_use', id: s.requests[1]?.results[0]?.id, name: 'Read', input: readA.input })
    expect(found.message).toMatchObject({ role: 'user', content: [{ tool_use_id: use.id, content: '1\talpha' }] })
    expect(found.tool_use_result).toMatchObject({ type: 'text', file: { filePath: s.path('a.txt') } })
    expect(missing.message.content[0]).toMatchObject({ tool_use_id: second.message.content[0].id, is_error: true })
    expect(missing.tool_use_result).toMatch(/^Error: .*gone\.txt/)
  })

  test(`partial messages spell out a reply as Anthropic's stream events (${protocol})`, async () => {
    const s = await scenario({ protocol, files, script: [{ text: 'Looking.', calls: [readA] }, { text: ['a', 'b'] }] })
    const { frames } = await s.run(['-p', 'go', ...STREAM_OUTPUT, '--include-partial-messages'])
    expect(outline(frames).slice(-9)).toEqual([
      'stream_event:message_start',
      'stream_event:content_block_start',
      'stream_event:content_block_delta',
      'stream_event:content_block_delta',
      'assistant:text',
      'stream_event:content_block_stop',
      'stream_event:message_delta',
      'stream_event:message_stop',
      'result:success',
    ])
    const events = (type: string) => frames.flatMap(({ event }) => (event?.type === type ? [event] : []))
    const joined = (field: string) =>
      events('content_block_delta')
        .map(({ delta }) => delta[field] ?? '')
        .join('')
    expect(events('content_block_start').map(({ index, content_block }) => [index, content_block.type])).toEqual([
      [0, 'text'],
      [1, 'tool_use'],
      [0, 'text'],
    ])
    expect(events('content_block_stop').map(({ index }) => index)).toEqual([0, 1, 0])
    expect(joined('text')).toBe('Looking.ab')
    expect(JSON.parse(joined('partial_json'))).toEqual(readA.input)
    expect(events('message_delta').map(({ delta }) => delta.stop_reason)).toEqual(['tool_use', 'end_turn'])
    expect(events('message_start')[1].message.id).toBe(frames.at(-5).message.id)
  })
}

test('a reply that could not be streamed still arrives as partial messages', async () => {
  const cut = { text: 'lost', cut: true } as const
  const s = await scenario({ script: [cut, cut, { text: 'whole' }] })
  const { frames } = await s.run(['-p', 'go', ...STREAM_OUTPUT, '--include-partial-messages'])
  expect(s.requests[2]?.body.stream).toBeFalsy()
  expect(outline(frames).slice(-8, -3)).toEqual([
    'stream_event:message_start',
    'stream_event:content_block_start',
    'stream_event:content_block_delta',
    'assistant:text',
    'stream_event:content_block_stop',
  ])
  expect(frames.at(-6).event.delta).toEqual({ type: 'text_delta', text: 'whole' })
})

test('the init frame describes the session', async () => {
  const s = await scenario({ script: [{ text: 'hi' }] })
  const { frames } = await s.run(['-p', 'go', ...STREAM_OUTPUT])
  expect(frames[0]).toEqual({
    type: 'system',
    subtype: 'init',
    cwd: s.repo,
    model: 'claude-sonnet-5-6',
    permissionMode: 'default',
    tools: expect.arrayContaining([
      ...s.requests[0].toolNames.filter((name) => name !== 'Agent'),
      'Task',
      'NotebookEdit',
    ]),
    mcp_servers: [],
    slash_commands: expect.arrayContaining(['compact', 'context']),
    skills: expect.arrayContaining(['simplify']),
    agents: expect.arrayContaining(['general-purpose']),
    plugins: [],
    output_style: 'default',
    apiKeySource: 'ANTHROPIC_API_KEY',
    claude_code_version: expect.stringMatching(/^\d+\.\d+\.\d+/),
    session_id: expect.stringMatching(UUID),
    uuid: expect.stringMatching(UUID),
  })
})

test('an image result is printed as an image block', async () => {
  const s = await scenario({
    files: { 'dot.png': Buffer.from(PNG, 'base64') },
    script: [{ calls: [call('Read', { file_path: 'dot.png' })] }, { text: 'a dot' }],
  })
  const { frames } = await s.run(['-p', 'go', ...STREAM_OUTPUT])
  expect(frames[2].message.content[0].content).toContainEqual({
    type: 'image',
    source: { type: 'base64', media_type: 'image/png', data: PNG },
  })
})
