// What the settings tests share.
import { execFileSync } from 'node:child_process'
import type { ScriptStep } from '../support/fake/types'
import { call, scenario } from '../support/scenario'

/** Relative to the repository. */
export const USER = '../home/.latigo/settings.json'
export const PROJECT = '.latigo/settings.json'
export const LOCAL = '.latigo/settings.local.json'
export const MANAGED = '../managed/latigo/managed-settings.json'
export const TRUST = '../home/.latigo/trust.json'

export const bash = (command: string) => call('Bash', { command })
export const allow = (...rules: string[]) => ({ permissions: { allow: rules } })
export const deny = (...rules: string[]) => ({ permissions: { deny: rules } })

/** A scenario whose files may be given as JSON values. */
export async function world(given: Record<string, unknown> = {}, script: ScriptStep[] = []) {
  const asFile = (value: unknown) =>
    typeof value === 'string' || value instanceof Uint8Array ? value : JSON.stringify(value)
  const files = Object.fromEntries(Object.entries(given).map(([name, value]) => [name, asFile(value)]))
  const s = await scenario({ files, script })
  const latigo: typeof s.run = (args, options) => s.run(args, { model: false, ...options })
  return {
    ...s,
    latigo,
    /** The values of `key` that count. */
    async values(key: string, args: string[] = [], options?: Parameters<typeof s.run>[1]) {
      const { json } = await latigo(['config', 'get', key, '--json', ...args], options)
      return json.filter((each: any) => each.status === 'applied').map((each: any) => each.value)
    },
    verdict: async (text: string, ...args: string[]) =>
      (await latigo(['permissions', 'explain', text, '--json', ...args])).json.verdict,
    git: (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@t.invalid', ...args], {
        cwd: s.repo,
        env: { PATH: s.env.PATH, HOME: s.home },
        stdio: 'pipe',
      }),
  }
}
