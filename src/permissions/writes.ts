/** What a call may write, as far as can be told before it runs. */
import type { Effect } from '../core/permission'
import type { Policy } from './policy'
import { accessesOf } from './shell/accesses'
import { analyze } from './shell/analyze'
import type { Part } from './shell/parts'
import { useOf } from './shell/programs'
import type { Touch } from './shell/programs/use'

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

/** `isOpen` if it may write more than it names. */
export function writesOf(policy: Policy, effects: readonly Effect[]): { isOpen: boolean; named: Written[] } {
  const named = effects.flatMap((effect) => {
    if (effect.kind === 'write') return { path: effect.path, isDeep: false }
    if (effect.kind !== 'exec') return []
    return analyze(effect.script, { cwd: effect.cwd, home: policy.home }).flatMap((part) => writtenBy(part, policy))
  })
  return {
    isOpen: effects.length === 0 || effects.some(({ kind }) => kind === 'exec' || kind === 'mcp'),
    // The plan belongs to the conversation, and is none of the user's files.
    named: named.filter(({ path }) => policy.disk.realPath(path) !== policy.planFile),
  }
}
