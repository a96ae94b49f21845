/** Finds a repository, and runs git so that an untrusted one's configuration starts no program. */
import { existsSync, readFileSync, statSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import type { Env } from '../core/env'
import { UserError } from '../core/errors'
import { oneLine } from '../core/text'
import { type Finished, run, which } from './process'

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
const OFFLINE = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '' }
const FILTER_KEYS = '^filter\\..*\\.(clean|smudge|process|required)$'

/** `-c` cannot express a key that holds `=`, and bytes that are not ASCII may not survive decoding. */
const canOverride = (key: string) => /^[ -<>-~]+$/.test(key)

/** Of what git prints with `-z`. */
export const fieldsOf = (output: string): string[] => output.split('\0').filter(Boolean)

/** The paths that are repositories of their own, in a listing of the index or a tree. */
export const gitlinksIn = (output: string): string[] =>
  fieldsOf(output).flatMap((line) => /^160000 [^\t]*\t(.*)$/s.exec(line)?.[1] ?? [])

/** The configuration that switches off each of a repository's filters. Undefined if that cannot be done. */
async function filtersOff(git: (args: string[]) => Promise<Finished>): Promise<string[] | undefined> {
  const { code, stdout } = await git(['config', '-z', '--name-only', '--get-regexp', FILTER_KEYS])
  const keys = fieldsOf(stdout)
  return code !== null && keys.every(canOverride) ? keys.map((key) => `${key}=`) : undefined
}

/** All that git needs of the environment, and none of the user's keys. */
const GIT_VARIABLES = /^(PATH|HOME|XDG_CONFIG_HOME|DEVELOPER_DIR|SUDO_UID|GIT_\w+)$/

/** Resolves to its output, and throws git's own complaint. */
export type Git = (...args: string[]) => Promise<string>

/** These would point git at another repository than the folder's. */
const REDIRECTING = /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX|\w+_PATHSPECS)$/
const UNATTENDED = ['core.hooksPath=/dev/null', 'core.fsmonitor=', 'gc.auto=0', 'maintenance.auto=false']

/** Git, for changing a worktree. It runs no hook, and unless the repository is trusted no filter and no fetch. */
export async function openGit(cwd: string, env: Env, isTrusted: boolean): Promise<Git> {
  const program = which('git', env)
  if (!program) throw new UserError('git is not on the PATH. Install it, and try again.')
  const given = Object.entries(env).filter(
    ([name]) => !REDIRECTING.test(name) && (isTrusted || GIT_VARIABLES.test(name)),
  )
  const git = (args: string[], config: string[] = []) =>
    run([program, '--no-optional-locks', ...config.flatMap((each) => ['-c', each]), ...args], {
      cwd,
      env: { ...Object.fromEntries(given), ...(!isTrusted && OFFLINE), LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0' },
      timeoutMs: 600_000,
      maxBytes: 200_000_000,
      isTethered: true,
    })
  const unset = isTrusted ? [] : await filtersOff(git)
  if (!unset)
    throw new UserError(`${cwd} has a git filter that cannot be switched off. If you trust it, run: latigo trust`)
  const config = [...UNATTENDED, ...(isTrusted ? [] : INERT), ...unset]
  return async (...args) => {
    const { code, stdout, stderr } = await git(args, config)
    if (code !== 0) throw new UserError(`git failed: ${oneLine(stderr, 400) || 'it gave no reason'}`)
    return stdout
  }
}

export interface Overview {
  status: string
  commits: string
}

/** About 6,000 files, whose status takes as long as the rest of start-up. */
const LARGE_INDEX_BYTES = 500_000

export function isLargeRepository(cwd: string): boolean {
  const root = mainCheckout(cwd)
  const index = root && join(root, '.git/index')
  return !!index && existsSync(index) && statSync(index).size > LARGE_INDEX_BYTES
}

/** Resolves once git has been asked for the status. Its texts are empty where git fails or is slow. */
export async function askForOverview(
  cwd: string,
  env: Env,
  isTethered = false,
): Promise<{ answer: Promise<Overview> } | undefined> {
  const program = gitRoot(cwd) && which('git', env)
  if (!program) return undefined
  const needed = Object.fromEntries(Object.entries(env).filter(([name]) => GIT_VARIABLES.test(name)))
  const git = (args: string[], config: string[] = []) =>
    run([program, '--no-optional-locks', ...[...INERT, ...PLAIN, ...config].flatMap((each) => ['-c', each]), ...args], {
      cwd,
      // In another locale, a pattern's dot skips bytes that are not characters.
      env: { ...needed, ...OFFLINE, LC_ALL: 'C' },
      timeoutMs: 3000,
      maxBytes: 100_000,
      isTethered: isTethered && args[0] === 'status',
    })
  const textOf = (running?: Promise<Finished>) => running?.then(({ stdout }) => stdout.trimEnd()).catch(() => '') ?? ''

  const [filters, log] = [filtersOff(git), textOf(git(['log', '-5', '--format=%h %s']))]
  const unset = await filters
  // With a filter that cannot be switched off, the session goes without a status.
  const changes = textOf(unset && git(['status', '--short', '--branch', '--ignore-submodules=dirty'], unset))
  return { answer: Promise.all([changes, log]).then(([status, commits]) => ({ status, commits })) }
}

/** False too where git fails or is slow. The status's first line names the branch. */
export const hasUncommitted = async (cwd: string, env: Env): Promise<boolean> =>
  !!(await (await askForOverview(cwd, env))?.answer)?.status.includes('\n')
