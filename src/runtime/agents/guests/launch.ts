/** Whether a guest may be started at all, and the command line and environment that it gets. */
import { dirname } from 'node:path'
import type { GuestCommand } from '../../../agents/guests/kind'
import type { Env } from '../../../core/env'
import { which } from '../../../host/process'
import type { Wrapped } from '../../../host/shell/confined'
import type { Host } from '../../extensions/ports'

const MINIMAL = 'PATH HOME USER LOGNAME SHELL TERM TMPDIR TZ LANG LC_ALL'.split(' ')

/** What no rule and no answer can overrule. */
export function obstacleTo({ gate, options }: Host, parent: Host): string | undefined {
  const { maxBudgetUsd, maxBudgetTokens } = options.limits
  const { mode, projectKeptFrom } = gate.policy()
  if (mode === 'plan') return 'it could change files unasked, and plan mode changes nothing'
  if (projectKeptFrom) return `it could change files unasked, and ${projectKeptFrom} must leave the project alone`
  if (!parent.mayUse('Bash') || options.tools?.includes('Bash') === false)
    return 'it is a command, and its parent may run none'
  if (maxBudgetUsd !== undefined || maxBudgetTokens !== undefined)
    return 'this run has a budget, which cannot bind what another program spends. Use another type of agent'
  if (options.answerSchema) return 'it cannot be held to a schema for its answer. Use another type of agent'
  return undefined
}

export const guestEnv = ({ env }: Host, { variables }: GuestCommand): Env => ({
  ...Object.fromEntries([...MINIMAL, ...variables].map((name) => [name, env[name]])),
  // A first bash whose input is a socket reads ~/.bashrc, and that may export anything.
  SHLVL: '1',
})

/** In the sandbox, wherever a Bash call of the same command would be. */
export async function confined(host: Host, command: string, cwd: string): Promise<Pick<Wrapped, 'argv' | 'release'>> {
  const { sandbox } = host.commands.shell
  const shell = which('bash', host.env) ?? '/bin/sh'
  if (!sandbox.covers(command, cwd, false)) return { argv: [shell, '-c', command], release: async () => {} }
  return (await sandbox.confinement()).wrap(command, { cwd, ownFolder: dirname(shell) })
}
