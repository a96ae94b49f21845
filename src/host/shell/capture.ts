/** What the user's start-up files set up, taken once from an interactive shell. */
import { existsSync, readFileSync, rmSync } from 'node:fs'
import type { Env } from '../../core/env'
import { userHome } from '../app'
import { captureScript, type Dialect, interactiveFlags } from './dialects'

const TIMEOUT_MS = 10_000

/** The capturing shell's own, which mean nothing or the wrong thing to a command. */
const INCIDENTAL = /^(_|SHLVL|PS\d|PROMPT_COMMAND|BASH_ENV|BASH_FUNC_.*|LATIGO_RUN_.*)$/

/** An inherited folder keeps its place, and nothing gets ahead of an activated environment. */
function mergePaths(env: Env, captured: string): string {
  const [own, all] = [(env.PATH ?? '').split(':'), captured.split(':')]
  const end = env.VIRTUAL_ENV || env.CONDA_PREFIX ? 0 : all.findLastIndex((folder) => own.includes(folder))
  const prepended = all.filter((folder, index) => index < end && !own.includes(folder))
  return [...new Set([...prepended, ...own, ...all])].filter(Boolean).join(':')
}

/**
 * Writes the aliases and functions to `definitionsFile`, and returns the variables to lay over `env`: the
 * PATH, and exports that the functions may need. Undefined if the files hung or replaced the shell.
 */
export async function capture(
  dialect: Dialect,
  env: Env,
  withheld: readonly string[],
  definitionsFile: string,
): Promise<Env | undefined> {
  const [home, envFile] = [userHome(env), `${definitionsFile}.env`]
  await Bun.spawn(
    [dialect.path, ...interactiveFlags(dialect, home), '-c', captureScript(dialect, definitionsFile, envFile)],
    {
      cwd: existsSync(home) ? home : '/',
      env,
      stdio: ['ignore', 'ignore', 'ignore'],
      detached: true,
      timeout: TIMEOUT_MS,
      killSignal: 'SIGKILL',
    },
  ).exited
  if (!existsSync(envFile)) return undefined
  const variables = readFileSync(envFile, 'utf8')
    .split('\0')
    .map((line) => line.split(/=(.*)/s, 2))
  rmSync(envFile)
  const isNew = ([name = '']: string[]) => name && !(name in env) && !withheld.includes(name) && !INCIDENTAL.test(name)
  const path = variables.find(([name]) => name === 'PATH')?.[1] ?? ''
  return { ...Object.fromEntries(variables.filter(isNew)), PATH: mergePaths(env, path) }
}
