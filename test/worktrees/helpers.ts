import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { git } from '../sandbox/helpers'
import type { ScriptStep } from '../support/fake/types'
import { needs, type Scenario, scenario } from '../support/scenario'

export { git }
export const gitTest = (name: string, body: () => Promise<void>) => needs('git')(name, body, 60_000)
export const ALL = '--dangerously-skip-permissions'
export const ISOLATED = { isolation: 'worktree' }
export const AS_USER = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com']
export const settings = (value: object) => ['--settings', JSON.stringify(value)]

/** The steps of a new conversation, after another. */
export const anew = ([first, ...rest]: ScriptStep[]): ScriptStep[] => [{ ...first, breaksPrefix: true }, ...rest]

/** Its files are committed, and git has no identity. */
export async function repository(options: Parameters<typeof scenario>[0] = {}): Promise<Scenario> {
  const s = await scenario({ ...options, files: { 'a.txt': 'one\n', ...options.files } })
  git(s, 'init', '-q', '-b', 'main')
  git(s, 'add', '-A')
  git(s, ...AS_USER, 'commit', '-q', '-m', 'first')
  return s
}

export const branches = (s: Scenario) =>
  git(s, 'branch', '--list', '--format=%(refname:short)', 'worktree-*').split('\n').filter(Boolean)

/** A path below the folder that holds the repository's worktrees. */
export function shelved(s: Scenario, path = ''): string {
  const all = join(s.home, '.latigo/worktrees')
  return join(all, readdirSync(all)[0] ?? '', path)
}

export const worktrees = (s: Scenario) => readdirSync(shelved(s)).filter((name) => name !== '.records')
export const resultsOf = (s: Scenario, key?: string) => s.of(key).flatMap(({ results }) => results)
export const textsOf = (s: Scenario, key?: string) => resultsOf(s, key).map(({ text }) => text)
