import { spawnSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { bash, type Scenario } from '../shell/helpers'
import type { Call, ModelRequest, ScriptStep } from '../support/fake/types'
import { needs, scenario } from '../support/scenario'

const OTHERS = 'socat -V && curl -V && git --version && zsh --version'
const withBubblewrap = needs('bwrap', '--unshare-all', '--dev-bind', '/', '/', '--proc', '/proc', 'sh', '-c', OTHERS)

export const sandboxTest = (name: string, body: () => Promise<void>) => withBubblewrap(name, body, 60_000)

export const outside = (command: string): Call => bash(command, { dangerouslyDisableSandbox: true })

/** A script in a file is beyond the permission rules, so only the sandbox can stop what it does. */
export const unseen = (script: string) => (_: ModelRequest, s: Scenario) => {
  s.write('../unseen.sh', script)
  return `bash ${s.path('../unseen.sh')}`
}

export function configure(s: Scenario, sandbox: object = {}, permissions: object = {}): void {
  const settings = { sandbox: { enabled: true, autoAllowBashIfSandboxed: true, ...sandbox }, permissions }
  s.write(join(s.home, '.latigo/settings.json'), JSON.stringify(settings))
}

type Move = string | Call | ((request: ModelRequest, s: Scenario) => string | Call | Promise<string | Call>)

interface Options {
  sandbox?: object
  permissions?: object
  /** Relative to the repository, whose neighbours are `../home` and `../tmp`. */
  files?: Record<string, string>
  prepare?(s: Scenario): void
  args?: string[]
  cwd?: string
}

/** One call per reply, with the sandbox on and no other permission. */
export async function runSandboxed(moves: Move[], options: Options = {}) {
  const script = moves.map(
    (move): ScriptStep =>
      async (request) => {
        const made = typeof move === 'function' ? await move(request, s) : move
        return { calls: [typeof made === 'string' ? bash(made) : made] }
      },
  )
  const s: Scenario = await scenario({ files: options.files ?? {}, script: [...script, { text: 'done' }] })
  configure(s, options.sandbox, options.permissions)
  options.prepare?.(s)
  const run = await s.run(['-p', 'go', ...(options.args ?? [])], { cwd: options.cwd ?? '.' })
  if (run.code !== 0) throw new Error(`Exit ${run.code ?? run.signal}: ${run.stderr}`)
  return { s, run, texts: s.requests.flatMap((request) => request.results).map((result) => result.text) }
}

export function git(s: Scenario, ...args: string[]): string {
  const { status, stdout, stderr } = spawnSync('git', args, { cwd: s.repo, env: s.env, encoding: 'utf8' })
  if (status !== 0) throw new Error(stderr)
  return stdout.trim()
}

export function initRepository(s: Scenario): void {
  s.write(join(s.home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n')
  git(s, 'init', '-q')
  git(s, 'commit', '-q', '--allow-empty', '-m', 'first')
}

/** The command lines of the processes that belong to a scenario. Ids printed inside a sandbox mean nothing outside. */
export const processesOf = (s: Scenario): string[] =>
  readdirSync('/proc').flatMap((pid) => {
    try {
      const isOurs = /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`${s.env.TMPDIR}`)
      return isOurs ? readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').trim() : []
    } catch {
      return []
    }
  })
