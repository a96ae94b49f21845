import { expect, test } from 'bun:test'
import * as fc from 'fast-check'
import { ENGINE_WORDS } from '../../bench/parts/faults/verdict'
import { STREAMS } from '../control/host'
import { scenario } from '../support/scenario'
import { mutated } from './mutate'
import { seeded } from './seeded'

const REQUESTS = Object.entries({
  initialize: { systemPrompt: ['a'], hooks: { Stop: [{ hookCallbackIds: ['a'] }] }, skills: ['a'] },
  interrupt: { cancel_queued: true },
  cancel_async_message: { message_uuid: 'a' },
  set_permission_mode: { mode: 'acceptEdits' },
  set_max_thinking_tokens: { max_thinking_tokens: 2000 },
  apply_flag_settings: {
    settings: { effortLevel: 'low', permissions: { deny: ['Bash'], additionalDirectories: ['.'] } },
  },
  update_settings: { source: 'localSettings', settings: { outputStyle: 'default' } },
  rename_session: { title: 'a' },
  stop_task: { task_id: 'a' },
  background_tasks: { tool_use_id: 'a' },
  get_context_usage: {},
  rewind_files: { user_message_id: 'a', dry_run: true },
  read_file: { path: 'a', max_bytes: 5, encoding: 'base64' },
  seed_read_state: { path: 'a', mtime: 1 },
  file_suggestions: { query: 'a' },
  mcp_set_servers: { servers: { a: { command: 'false', args: ['a'], env: { A: 'a' } } } },
  mcp_toggle: { serverName: 'a', enabled: false },
  mcp_reconnect: { serverName: 'a' },
  mcp_call: { tool: 'mcp__a__b', arguments: { a: 1 } },
  mcp_message: { server_name: 'a', message: { jsonrpc: '2.0', id: 1, result: {} } },
}).map(([subtype, fields]) => ({ subtype, ...fields }))

const OTHERS = [
  { type: 'control_response', response: { subtype: 'error', request_id: 'a', error: 'a' } },
  { type: 'control_cancel_request', request_id: 'a' },
  { type: 'user', uuid: 'a', priority: 'later', message: { role: 'user', content: [{ type: 'text', text: 'a' }] } },
]

const LINES_A_RUN = 100

const line = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.record({
      request: fc.oneof(...REQUESTS.map(mutated)),
      /** Characters that are lost from its end. */
      cut: fc.constantFrom(0, 0, 0, 0, 1, 2),
    }),
  },
  fc.oneof(...OTHERS.map(mutated)).map((frame) => JSON.stringify(frame)),
  fc.string({ unit: 'binary' }),
)

test('among any lines, each request gets one reply, each error is in plain words, and the session goes on', async () => {
  const property = fc.asyncProperty(
    fc.array(line, { minLength: LINES_A_RUN, maxLength: LINES_A_RUN }),
    async (lines) => {
      const s = await scenario({ files: { a: 'a' }, script: [{ text: 'ok', breaksPrefix: true, repeat: true }] })
      const ask = (id: string, request: unknown) => JSON.stringify({ type: 'control_request', request_id: id, request })
      const texts = lines.map((each, at) =>
        typeof each === 'string' ? each : ask(`r${at}`, each.request).slice(0, -each.cut || undefined),
      )
      const input = [ask('first', { subtype: 'initialize' }), ...texts, ask('last', { subtype: 'get_binary_version' })]
      const { code, frames, stderr } = await s.run([...STREAMS, '--await-initialize'], { stdin: input.join('\n') })

      const replies = frames.flatMap(({ type, response }) => (type === 'control_response' ? response : []))
      const asked = lines.flatMap((each, at) => (typeof each === 'string' ? [] : `r${at}`))
      const answered = replies.map(({ request_id }) => request_id).filter((id) => /^r\d+$/.test(id))
      expect(answered.sort()).toEqual(asked.sort())
      expect(replies.find(({ request_id }) => request_id === 'last')?.subtype).toBe('success')
      const said = [...replies.map(({ error }) => error ?? ''), ...stderr.split('\n')]
      expect(said.filter((words) => ENGINE_WORDS.test(words))).toEqual([])
      expect(code).toBeOneOf([0, 1])
    },
  )
  await fc.assert(property, { ...seeded(LINES_A_RUN), endOnFailure: true })
}, 600_000)
