/** What a call may write, as far as can be told before it runs. */
import type { Effect } from '../core/permission'
import { isWithin } from '../core/text'
import type { Policy } from './policy'
import { accessesOf } from './shell/accesses'
import { analyze } from './shell/analyze'
import type { Part } from './shell/parts'
import { useOf } from './shell/programs'
import type { Touch } from './shell/programs/use'
import { programOf } from './shell/words'

interface Written {
  path: string
  isDeep: boolean
}

function writtenBy(part: Part, policy: Policy): Written[] {
  if (part.kind === 'doubt' || (part.kind === 'command' && part.isWrapper)) return []
  const touches: Touch[] =
    part.kind === 'redirect' ? [{ kind: part.access, arg: part.target }] : useOf(part.words).touches
  const writes = touches.filter(({ kind }) => kind === 'write')
  return accessesOf(writes, part.folders, policy).accesses.map(({ path, isDeep = false }) => ({ path, isDeep }))
}

const REWRITES_TREE =
  /^(checkout|switch|restore|reset|clean|stash|merge|rebase|pull|apply|am|cherry-pick|revert|rm|mv)$/

/** Signs that a command works above the folder where the session began. */
function strays(part: Part, { working }: Policy): boolean {
  if (part.kind !== 'command' || part.isWrapper || useOf(part.words).nature === 'reads') return false
  const [name, ...args] = part.words
  return (
    !part.folders?.every((folder) => isWithin(working, folder)) ||
    args.some(({ source }) => /(^|\W)\.\.(\/|$)/.test(source)) ||
    (programOf(name) === 'git' && args.some(({ value }) => REWRITES_TREE.test(value)))
  )
}

/** `isOpen` if it may write more than it names, and `mayStray` if that may lie outside the working directories. */
export function writesOf(
  policy: Policy,
  effects: readonly Effect[],
): { isOpen: boolean; mayStray: boolean; named: Written[] } {
  const parts = effects.flatMap((effect) =>
    effect.kind === 'exec' ? analyze(effect.script, { cwd: effect.cwd, home: policy.home }) : [],
  )
  const named = [
    ...effects.flatMap((effect) => (effect.kind === 'write' ? { path: effect.path, isDeep: false } : [])),
    ...parts.flatMap((part) => writtenBy(part, policy)),
  ]
  return {
    isOpen: effects.length === 0 || effects.some(({ kind }) => kind === 'exec' || kind === 'mcp'),
    mayStray: parts.some((part) => strays(part, policy)),
    // The plan belongs to the conversation, and is none of the user's files.
    named: named.filter(({ path }) => policy.disk.realPath(path) !== policy.planFile),
  }
}
