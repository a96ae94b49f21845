/** Takes any agent into a worktree, under the session's settings, trust and hooks. */
import { mkdirSync } from 'node:fs'
import { enterWorktree, type Stay } from '../../agents/worktrees'
import inside from '../../agents/worktrees/inside.md' with { type: 'text' }
import { whereIs } from '../../agents/worktrees/words'
import { type Notice, standing } from '../../core/entry'
import { gitRoot, openGit } from '../../host/git'
import { carried, fenceOf } from '../../permissions/worktree'
import type { Host } from '../extensions/ports'
import { shelfOf } from '../gate/policy'

export async function enter({ gate, store, options, childEnv, fireHooks, warn }: Host, name: string): Promise<Stay> {
  const [folder, settings] = [gate.folder(), store.current]
  const origin = fenceOf(gate.policy())?.worktree ?? gitRoot(folder) ?? folder
  const stay = await enterWorktree(
    {
      origin,
      shelf: shelfOf(options.env, gate.start).shelf,
      recipe: {
        baseRef: settings.get('worktree.baseRef') ?? 'head',
        links: settings.list('worktree.symlinkDirectories'),
        sparsePaths: settings.list('worktree.sparsePaths'),
      },
      gitIn: (cwd) => openGit(cwd, childEnv(), store.isTrusted()),
      warn,
    },
    name,
    fireHooks,
  )
  // The folder that the session began in may hold nothing that git tracks.
  mkdirSync(carried(folder, origin, stay.worktree.path), { recursive: true })
  return stay
}

export function stayNotice({ worktree, remarks }: Stay, ...more: string[]): Notice {
  const lead = `You are in the worktree ${whereIs(worktree)}. It was made from ${worktree.origin}.`
  return standing('worktree', 'the worktree', [lead, ...remarks, inside.trim(), ...more].join('\n'))
}
