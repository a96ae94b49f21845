/** A worker's checkout, under the settings and the trust that its sessions will have. */
import { enterWorktree, type Stay } from '../../agents/worktrees'
import { isAttended, lockShelf, namesOn } from '../../agents/worktrees/shelf'
import { STAND_IN } from '../../agents/worktrees/work'
import { UserError } from '../../core/errors'
import type { Mask } from '../../core/mask'
import { type Git, openGit } from '../../host/git'
import { variablesOf } from '../environment'
import { openFoundation } from '../foundation'
import type { SessionOptions } from '../options'
import { repositoryOf } from '../worktrees/enter'
import { refusingNested } from './nested'

export type { Stay }

export interface Site {
  /** In the checkout. */
  git: Git
  /** Options that give git a name for the harness's own commits. */
  signature: string[]
  /** The git that may reach a remote. */
  openNetworkGit(): Promise<Git>
  gitIn(folder: string): Promise<Git>
  /** A worktree that is new starts at `commit`, unless its branch exists. */
  enter(name: string, commit: string): Promise<Stay>
  /** The worktrees that nobody is in. */
  abandoned(): Promise<string[]>
  mask: Mask
}

const NO_PROMPTS = { GIT_ASKPASS: '', SSH_ASKPASS_REQUIRE: 'never', GCM_INTERACTIVE: 'never' }

/** Throws whatever would keep every session from opening, such as a missing key or a bad rule. */
export async function openSite(options: SessionOptions, warn: (message: string) => void): Promise<Site> {
  const { store, gate, log, lineup, secrets, mask } = await openFoundation(
    { ...options, session: { from: 'new', isEphemeral: true } },
    (event) => event.kind === 'warning' && warn(event.message),
  )
  log.close()
  lineup.models.close()
  const childEnv = () => secrets.childEnv(variablesOf(options.env, store.current))
  const repository = repositoryOf({ gate, store, options, childEnv, warn })
  const { origin, shelf, gitIn } = repository
  const git = await gitIn(origin)
  // Opening costs a process, and an attempt would do it for each step.
  const quick = { ...repository, gitIn: async (folder: string) => (folder === origin ? git : gitIn(folder)) }
  return {
    git,
    gitIn,
    mask,
    signature: Object.entries(STAND_IN).flatMap((pair) => ['-c', pair.join('=')]),
    async openNetworkGit() {
      if (gate.policy().disk.gitMayRunCode(origin) && !store.isTrusted())
        throw new UserError(
          `A shared board needs fetches and pushes, and the git configuration of ${origin} could run a program in them. If you trust it, run: latigo trust`,
        )
      return openGit(origin, { ...childEnv(), ...NO_PROMPTS }, true)
    },
    enter: async (name, commit) => refusingNested(await enterWorktree(quick, name, commit), git),
    async abandoned() {
      using _ = await lockShelf(shelf)
      return namesOn(shelf).filter((name) => !isAttended(shelf, name))
    },
  }
}
