import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Call, ModelRequest, ScriptStep, ToolResult } from '../support/fake/types'
import { alive, call, needs, scenario, until } from '../support/scenario'

export type Scenario = Awaited<ReturnType<typeof scenario>>

export const GO = ['-p', 'go', '--allowedTools', 'Bash,Write']
export const FRAMES = ['--output-format', 'stream-json']

export const bash = (command: string, more: object = {}): Call => call('Bash', { command, ...more })

/** A command that runs until the test makes `file`. */
export const waitFor = (file: string) => `until [ -e ${file} ]; do sleep 0.02; done`

export const jobId = (text = '') => text.match(/background job (\w+)/)?.[1]

/** Declares the test once for each shell that Latigo can drive. */
export function inEachShell(name: string, body: (shell: 'bash' | 'zsh') => Promise<void>) {
  for (const shell of ['bash', 'zsh'] as const) needs(shell)(`${name} (${shell})`, () => body(shell))
}

type Options = {
  files?: Record<string, string | Uint8Array>
  /** Files of the home folder. */
  home?: Record<string, string>
  env?: Record<string, string | undefined>
  args?: string[]
}

/** A string is a command. A function makes its call from the request that it answers. */
type Move = string | Call | ((request: ModelRequest, s: Scenario) => string | Call | Promise<string | Call>)

/** Has the model make one call per reply, so that a failure cancels nothing, and returns the results. */
export async function runSteps(moves: Move[], { files = {}, home = {}, env = {}, args = [] }: Options = {}) {
  const script = moves.map(
    (move): ScriptStep =>
      async (request) => {
        const made = typeof move === 'function' ? await move(request, s) : move
        return { calls: [typeof made === 'string' ? bash(made) : made] }
      },
  )
  const s: Scenario = await scenario({ files, script: [...script, { text: 'done' }] })
  for (const [name, content] of Object.entries(home)) s.write(join(s.home, name), content)
  const run = await s.run([...GO, ...args], { env })
  if (run.code !== 0) throw new Error(`Exit ${run.code ?? run.signal}: ${run.stderr}`)
  const results: ToolResult[] = s.requests.flatMap((request) => request.results)
  return { s, run, results, texts: results.map((result) => result.text) }
}

/** The process id that a command wrote to `file`. */
export const pidIn = (s: Scenario, file: string): Promise<number> =>
  until(() => existsSync(s.path(file)) && Number(readFileSync(s.path(file), 'utf8')))

export const death = (pid: number) => until(() => !alive(pid))

/** Starts a child in a session of its own, as a daemon would. macOS has no `setsid` program. */
export const escapee = (pidFile: string) =>
  `perl -MPOSIX -e 'setsid; open F, ">${pidFile}"; print F $$; close F; sleep 60' >/dev/null 2>&1 &`
