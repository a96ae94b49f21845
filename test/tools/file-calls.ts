// What the tests of the file tools share.
import type { Call, ToolResult } from '../support/fake/types'
import { startProcess } from '../support/process'
import { call, type scenario } from '../support/scenario'

export type Scenario = Awaited<ReturnType<typeof scenario>>

export const read = (file_path: string, options = {}) => call('Read', { file_path, ...options })
export const write = (file_path: string, content: string) => call('Write', { file_path, content })
export const edit = (file_path: string, old_string: string, new_string: string, options = {}) =>
  call('Edit', { file_path, old_string, new_string, ...options })
export const glob = (pattern: string, options = {}) => call('Glob', { pattern, ...options })
export const grep = (pattern: string, options = {}) => call('Grep', { pattern, ...options })

/** One byte for each character. */
export const raw = (text: string) => Buffer.from(text, 'latin1')

/** The least that makes a folder a repository to ripgrep, which heeds .gitignore only in one. */
export const REPOSITORY = { '.git/HEAD': 'ref: refs/heads/main\n' }

export const failed = (results: ToolResult[]) => results.map((result) => result.isError)
export const texts = (results: ToolResult[]) => results.map((result) => result.text)

type Options = { args?: string[]; through?: string[] }

/** Like `runCalls`, for a scenario that is already set up. `through` is a command that starts Latigo. */
export async function play(
  s: Scenario,
  calls: Call[],
  { args = ['--dangerously-skip-permissions'], through = [] }: Options = {},
): Promise<ToolResult[]> {
  const before = s.requests.length
  s.script([{ calls, breaksPrefix: before > 0 && !args.includes('--continue') }, { text: 'done' }])
  const [program, ...rest] = [...through, process.env.LATIGO_TEST_EXECUTABLE!, '--model', 'claude-sonnet-5-6']
  const run = await startProcess(program!, [...rest, '-p', 'go', ...args], { cwd: s.repo, env: s.env }).done
  const results = s.requests[before + 1]?.results
  if (!results) throw new Error(`No results reached the model. Exit ${run.code ?? run.signal}: ${run.stderr}`)
  return results
}
