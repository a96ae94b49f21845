import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Env } from '../core/env'
import { run, which } from './process'

export function gitRoot(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder
  return folder === dirname(folder) ? undefined : gitRoot(dirname(folder))
}

// A repository's own configuration can name programs for git to run, and merely looking must run none.
const INERT = { 'core.fsmonitor': 'false', 'log.showSignature': 'false', 'protocol.allow': 'never' }
const PLAIN = { 'core.quotePath': 'false', 'color.status': 'never', 'color.ui': 'never' }

/** Through the environment, since `-c` cannot express a key that holds `=`. */
const configVariables = (config: Record<string, string>): Env =>
  Object.fromEntries([
    ['GIT_CONFIG_COUNT', String(Object.keys(config).length)],
    ...Object.entries(config).flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]),
  ])

/** Empty where git fails or is slow: a session starts without it. */
export async function gitOverview(cwd: string, env: Env): Promise<{ status: string; commits: string } | undefined> {
  const program = gitRoot(cwd) && which('git', env)
  if (!program) return undefined
  const git = (args: string[], config = {}) =>
    run([program, '--no-optional-locks', ...args], {
      cwd,
      env: {
        ...env,
        GIT_NO_LAZY_FETCH: '1',
        GIT_ALLOW_PROTOCOL: '',
        ...configVariables({ ...INERT, ...PLAIN, ...config }),
      },
      timeoutMs: 3000,
      maxBytes: 100_000,
    })

  async function status(): Promise<string> {
    const filters = await git([
      'config',
      '-z',
      '--name-only',
      '--get-regexp',
      '^filter\\..*\\.(clean|process|required)$',
    ])
    if (filters.code === null) return ''
    const unset = Object.fromEntries(
      filters.stdout
        .split('\0')
        .filter(Boolean)
        .map((key) => [key, '']),
    )
    return (await git(['status', '--short', '--branch', '--ignore-submodules=dirty'], unset)).stdout
  }

  const [changes, log] = await Promise.all([status(), git(['log', '-5', '--format=%h %s'])])
  return { status: changes.trimEnd(), commits: log.stdout.trimEnd() }
}
