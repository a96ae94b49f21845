/** Takes any agent into a worktree, under the session's settings, trust and hooks. */
import { mkdirSync } from 'node:fs'
import { enterWorktree, type Stay } from '../../agents/worktrees'
import inside from '../../agents/worktrees/inside.md' with { type: 'text' }
import type { Repository } from '../../agents/worktrees/make'
import { whereIs } from '../../agents/worktrees/words'
import { type Notice, standing } from '../../core/entry'
import { gitRoot, openGit } from '../../host/git'
import { carried, fenceOf } from '../../permissions/worktree'
import type { Host } from '../extensions/ports'
import { shelfOf } from '../gate/policy'

type Site = Pick<Host, 'gate' | 'store' | 'options' | 'childEnv' | 'warn'>

export function repositoryOf({ gate, store, options, childEnv, warn }: Site): Repository {
  const [folder, settings] = [gate.folder(), store.current]
  return {
    origin: fenceOf(gate.policy())?.worktree ?? gitRoot(folder) ?? folder,
    shelf: shelfOf(options.env, gate.start).shelf,
    recipe: {
      baseRef: settings.get('worktree.baseRef') ?? 'head',
      links: settings.list('worktree.symlinkDirectories'),
      sparsePaths: settings.list('worktree.sparsePaths'),
    },
    gitIn: (cwd) => openGit(cwd, childEnv(), store.isTrusted()),
    warn,
  }
}

export async function enter(host: Host, name: string): Promise<Stay> {
  const [folder, repository] = [host.gate.folder(), repositoryOf(host)]
  const stay = await enterWorktree(repository, name, host.fireHooks)
  // The folder that the session began in may hold nothing that git tracks.
  mkdirSync(carried(folder, repository.origin, stay.worktree.path), { recursive: true })
  return stay
}

export function stayNotice({ worktree, remarks }: Stay, ...more: string[]): Notice {
  const lead = `You are in the worktree ${whereIs(worktree)}. It was made from ${worktree.origin}.`
  return standing('worktree', 'the worktree', [lead, ...remarks, inside.trim(), ...more].join('\n'))
}
