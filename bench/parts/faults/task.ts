/** The mixed task: what the model asks for, and what shows that each part was done. */
import { join } from 'node:path'
import type { Call, ModelRequest, Step } from '../../../test/support/fake/types'

export const CHILD = '[the child]'
export const FINISHED = 'The task is finished.'
export const FILES = { 'notes.txt': 'first draft\n', 'list.txt': 'a needle\n', 'hint.txt': 'a hint for the child\n' }

/** `mark` is in the request once the stage's calls are in the history. */
type Stage = { mark: string; calls: Call[] }

const bash = (command: string, more = {}) => ({ name: 'Bash', input: { command, ...more } })
const read = (file_path: string) => ({ name: 'Read', input: { file_path } })

const MAIN: Stage[] = [
  {
    mark: 'ne+dle',
    calls: [read('notes.txt'), { name: 'Grep', input: { pattern: 'ne+dle', output_mode: 'content' } }],
  },
  { mark: 'sleep 601', calls: [bash('sleep 601 & sleep 602', { run_in_background: true })] },
  {
    mark: 'second draft',
    calls: [
      { name: 'Edit', input: { file_path: 'notes.txt', old_string: 'first draft', new_string: 'second draft' } },
      { name: 'Write', input: { file_path: 'new/page.txt', content: 'a line\n'.repeat(700) } },
    ],
  },
  { mark: 'seq 8000', calls: [bash('echo once >> ran; seq 8000; sleep 0.02; echo "it says $(cat notes.txt)"')] },
  { mark: 'What now', calls: [{ name: 'mcp__toy__ask', input: { text: 'What now?' } }] },
  { mark: 'Look around', calls: [{ name: 'Agent', input: { description: 'Look around', prompt: `${CHILD} Go.` } }] },
  { mark: 'wc -l', calls: [bash('echo "$(wc -l < new/page.txt) lines were written"')] },
]

const CHILDS: Stage[] = [{ mark: 'tr a-z', calls: [read('hint.txt'), bash('tr a-z A-Z < hint.txt > loud.txt')] }]

/** Words that reach the model only if that part has worked. */
export const PROOFS = {
  read: '1\tfirst draft',
  search: 'a needle',
  job: 'The command is running as background job',
  edit: 'it says second draft',
  write: '700 lines were written',
  hook: 'the hook has run',
  mcp: 'the server answered',
  child: 'The child has read its hint.',
}

/** It goes by the history alone, so a retry gets what is still to do, and no call is asked for twice. */
export function nextStep({ body, thread, text }: ModelRequest): Step {
  const sent = JSON.stringify(body)
  const stage = (thread ? CHILDS : MAIN).find(({ mark }) => !sent.includes(mark))
  if (stage) return { thinking: 'Hmm.', text: ['On ', 'it.'], calls: stage.calls }
  if (!thread) return { text: FINISHED }
  return { text: text.includes(FILES['hint.txt'].trim()) ? PROOFS.child : 'The child has failed.' }
}

/** The server makes the file `struck` as it dies. */
export function taskFlags(death: string, struck: string): string[] {
  const said = JSON.stringify({ hookSpecificOutput: { hookEventName: 'PostToolUse', additionalContext: PROOFS.hook } })
  const hooks = { PostToolUse: [{ matcher: 'Write', hooks: [{ type: 'command', command: `echo '${said}'` }] }] }
  const toy = { command: 'sh', args: [join(import.meta.dir, 'server.sh'), death, struck] }
  return [
    '--dangerously-skip-permissions',
    `--settings=${JSON.stringify({ hooks })}`,
    `--mcp-config=${JSON.stringify({ mcpServers: { toy } })}`,
  ]
}
