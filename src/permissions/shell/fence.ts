/** Commands that would change the checkout from a worktree without naming a file in it. */
import { isInside } from '../../core/text'
import { deny, type Judgement } from '../finding'
import type { Access } from '../paths'
import type { Policy } from '../policy'
import { fenceOf, isFencedOff } from '../worktree'
import { parseOptions, valuesOf } from './options'
import type { CommandPart } from './parts'
import { pathsOf } from './paths'
import { GIT_GLOBALS } from './programs/git'
import type { Use } from './programs/use'
import { type Arg, literal, programOf } from './words'

/** The folders that git is pointed at. */
function gitTargets({ words: [name, ...args], variables }: CommandPart): Arg[] {
  const parsed = programOf(name) === 'git' && parseOptions(args, GIT_GLOBALS, true)
  const set = variables.flatMap(({ value }) => /^GIT_(?:DIR|WORK_TREE|INDEX_FILE)=(.+)/s.exec(value)?.[1] ?? [])
  const given = parsed ? ['C', 'git-dir', 'work-tree'].flatMap((option) => valuesOf(parsed, option)) : []
  return [...given, ...set.map((value) => literal(value))]
}

export function fenceRestriction(
  policy: Policy,
  part: CommandPart,
  use: Use,
  accesses: readonly Access[],
): Judgement | undefined {
  const fence = use.nature !== 'reads' && fenceOf(policy)
  if (!fence) return undefined
  const { disk, latigoHome } = policy
  const targets = gitTargets(part).flatMap((arg) => pathsOf(arg, part.folders, disk) ?? [])
  const places = use.nature === 'unknown' ? [...(part.folders ?? []), ...targets] : []
  const closed =
    places.map((place) => disk.realPath(place)).find((place) => isFencedOff(fence, latigoHome, place)) ??
    fence.closed.find((folder) =>
      accesses.some(({ kind, isDeep, real }) => kind === 'write' && isDeep && isInside(real, folder)),
    )
  return closed
    ? deny(`it could change ${closed}, which is closed while you work in the worktree ${fence.worktree}`)
    : undefined
}
