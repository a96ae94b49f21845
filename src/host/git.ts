import { existsSync, readFileSync, statSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import type { Env } from '../core/env'
import { run, which } from './process'

export function gitRoot(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder
  return folder === dirname(folder) ? undefined : gitRoot(dirname(folder))
}

/** The repository's root; for a linked worktree, that of the checkout which it belongs to. */
export function mainCheckout(folder: string): string | undefined {
  const root = gitRoot(folder)
  if (!root || !statSync(join(root, '.git')).isFile()) return root
  const [, gitFolder, main] =
    /^gitdir: ((.+)\/\.git\/worktrees\/[^/\n]+)$/m.exec(readFileSync(join(root, '.git'), 'utf8')) ?? []
  // Anyone can write such a file, so the checkout must point back.
  const backLink = gitFolder && resolve(root, gitFolder, 'gitdir')
  const isLinked =
    backLink &&
    existsSync(backLink) &&
    resolve(dirname(backLink), readFileSync(backLink, 'utf8').trim()) === join(root, '.git')
  return isLinked && main ? resolve(root, main) : root
}

// A repository's own configuration can name programs for git to run, and merely looking must run none.
const INERT = ['core.fsmonitor=', 'log.showSignature=false', 'protocol.allow=never']
const PLAIN = ['core.quotePath=false', 'color.status=never', 'color.ui=never']
const FILTER_KEYS = '^filter\\..*\\.(clean|process|required)$'

/** `-c` cannot express a key that holds `=`, and bytes that are not ASCII may not survive decoding. */
const canOverride = (key: string) => /^[ -<>-~]+$/.test(key)

/** All that git needs of the environment, and none of the user's keys. */
const GIT_VARIABLES = /^(PATH|HOME|XDG_CONFIG_HOME|DEVELOPER_DIR|SUDO_UID|GIT_\w+)$/

/** Empty where git fails or is slow: a session starts without it. */
export async function gitOverview(cwd: string, env: Env): Promise<{ status: string; commits: string } | undefined> {
  const program = gitRoot(cwd) && which('git', env)
  if (!program) return undefined
  const needed = Object.fromEntries(Object.entries(env).filter(([name]) => GIT_VARIABLES.test(name)))
  const git = (args: string[], config: string[] = []) =>
    run([program, '--no-optional-locks', ...[...INERT, ...PLAIN, ...config].flatMap((each) => ['-c', each]), ...args], {
      cwd,
      // In another locale, a pattern's dot skips bytes that are not characters.
      env: { ...needed, LC_ALL: 'C', GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '' },
      timeoutMs: 3000,
      maxBytes: 100_000,
    })

  async function status(): Promise<string> {
    const filters = await git(['config', '-z', '--name-only', '--get-regexp', FILTER_KEYS])
    const keys = filters.stdout.split('\0').filter(Boolean)
    // With a filter that cannot be switched off, the session goes without a status.
    if (filters.code === null || !keys.every(canOverride)) return ''
    const unset = keys.map((key) => `${key}=`)
    return (await git(['status', '--short', '--branch', '--ignore-submodules=dirty'], unset)).stdout
  }

  const [changes, log] = await Promise.all([status(), git(['log', '-5', '--format=%h %s'])])
  return { status: changes.trimEnd(), commits: log.stdout.trimEnd() }
}
