import { messageOf } from '../../core/errors'
import { APPLY_PATCH } from '../../core/patch'
import type { Effect } from '../../core/permission'
import type { ToolContext, View } from '../../core/tool'
import { digest } from '../../host/digest'
import { locate } from '../../host/paths'
import { defineTool, nonEmpty } from '../define'
import { bytesFor, diffOf } from '../edit/change'
import { shown } from '../files'
import { commit } from './commit'
import { type Operation, parsePatch } from './parse'
import description from './patch.md' with { type: 'text' }
import type { Change } from './plan'

function effectsOf(operation: Operation, context: ToolContext): Effect[] {
  const path = locate(operation.path, context)
  if (operation.kind !== 'update' || !operation.moveTo) return [{ kind: 'write', path }]
  // Under a new name, a file that is closed to reading would be open.
  return [
    { kind: 'read', path },
    { kind: 'write', path },
    { kind: 'write', path: locate(operation.moveTo, context) },
  ]
}

async function prepare(patch: string, context: ToolContext): Promise<Change[]> {
  const { planChanges } = await import('./plan')
  return planChanges(parsePatch(patch), context).catch((error) => {
    throw new Error(`The patch was not applied, and no file was changed. ${messageOf(error)}`)
  })
}

async function viewOf(changes: Change[]): Promise<View> {
  const files = changes.map(async ({ target, text, movedTo }) => ({
    path: (movedTo ?? target).path,
    hunks: (await diffOf(target, text ?? '')).hunks,
    ...(movedTo && { movedFrom: target.path }),
    ...(text === undefined && { isDeleted: true }),
  }))
  return { type: 'patch', files: await Promise.all(files) }
}

function report({ target: { path, existing }, text, movedTo, isWhole }: Change, cwd: string): string {
  const name = shown(path, cwd)
  if (text === undefined) return `Deleted ${name}.`
  if (isWhole) return `${existing ? 'Replaced' : 'Created'} ${name}.`
  const stale = existing?.seen === 'stale' ? ' It had changed since you last read it, and those changes were kept.' : ''
  return `${movedTo ? `Moved ${name} to ${shown(movedTo.path, cwd)}` : `Edited ${name}`}.${stale}`
}

/** The files whose whole new content the model knows. */
const seenAfter = (changes: Change[]) =>
  changes.flatMap(({ target, text, movedTo, isWhole }) =>
    text !== undefined && (isWhole || target.existing?.seen === 'current')
      ? [[(movedTo ?? target).real, digest(bytesFor(target, text))] as const]
      : [],
  )

export const applyPatch = defineTool({
  name: APPLY_PATCH,
  description,
  input: () => ({ input: nonEmpty() }),
  effects: ({ input }, context) => parsePatch(input).flatMap((operation) => effectsOf(operation, context)),
  preview: async ({ input }, context) => viewOf(await prepare(input, context)),
  async run({ input }, context) {
    const changes = await prepare(input, context)
    commit(changes)
    return {
      content: changes.map((change) => report(change, context.cwd)).join('\n'),
      view: await viewOf(changes),
      state: { seen: Object.fromEntries(seenAfter(changes)) },
    }
  },
})
