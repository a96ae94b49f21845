/** The runs whose `stream-json` output is compared. */
import type { Answer } from './model'

export interface Scenario {
  name: string
  flags?: string[]
  /** The model's replies, in order. The last is repeated. `cwd` holds `a.txt`. */
  replies(cwd: string): ReturnType<Answer>[]
  /** The prompt goes in as a frame, and each permission request gets this answer. */
  hostSays?: object
  exitCode?: number
}

const read = (path: string) => ({ name: 'Read', input: { file_path: path } })
const write = (cwd: string) => ({ name: 'Write', input: { file_path: `${cwd}/new.txt`, content: 'new\n' } })
const echo = { name: 'Bash', input: { command: 'echo hello', description: 'Say hello' } }
const failure = (status: number, type: string) =>
  Response.json({ type: 'error', error: { type, message: 'Scripted failure' } }, { status })
const hook = [{ hooks: [{ type: 'command', command: 'echo heard' }] }]
const SCHEMA = { type: 'object', properties: { count: { type: 'number' } }, required: ['count'] }
const TASK = { description: 'Look', prompt: 'Read a.txt', subagent_type: 'general-purpose', run_in_background: false }

export const SCENARIOS: Scenario[] = [
  { name: 'plain reply', replies: () => ['Hello.'] },
  { name: 'thinking', replies: () => [{ thinking: 'Let me see.', text: 'Hello.' }] },
  { name: 'tool calls', replies: (cwd) => [read(`${cwd}/a.txt`), echo, 'Done.'] },
  { name: 'denial', replies: (cwd) => [write(cwd), 'Refused.'] },
  { name: 'tool error', replies: (cwd) => [read(`${cwd}/missing.txt`), 'It is missing.'] },
  {
    name: 'partial messages',
    flags: ['--include-partial-messages'],
    replies: () => [echo, { thinking: 'Let me see.', text: 'Done.' }],
  },
  { name: 'turn limit', flags: ['--max-turns', '1'], replies: () => [echo], exitCode: 1 },
  { name: 'budget', flags: ['--max-budget-usd', '0.001'], replies: () => [echo], exitCode: 1 },
  { name: 'API error', replies: () => [failure(400, 'invalid_request_error')], exitCode: 1 },
  { name: 'retry', replies: () => [failure(500, 'api_error'), 'Hello.'] },
  {
    name: 'JSON schema',
    flags: ['--json-schema', JSON.stringify(SCHEMA)],
    replies: () => [{ name: 'StructuredOutput', input: { count: 2 } }, 'Done.'],
  },
  {
    name: 'subagent',
    replies: (cwd) => [{ name: 'Agent', input: TASK }, read(`${cwd}/a.txt`), 'It says one.', 'Done.'],
  },
  {
    name: 'hook events',
    flags: [
      '--include-hook-events',
      '--settings',
      JSON.stringify({ hooks: { SessionStart: hook, PreToolUse: hook, PostToolUse: hook, Stop: hook } }),
    ],
    replies: () => [echo, 'Done.'],
  },
  { name: 'host allows', replies: (cwd) => [write(cwd), 'Written.'], hostSays: { behavior: 'allow' } },
  { name: 'host denies', replies: (cwd) => [write(cwd), 'Refused.'], hostSays: { behavior: 'deny', message: 'No.' } },
]
