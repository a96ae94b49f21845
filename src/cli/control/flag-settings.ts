/** `apply_flag_settings`, for the keys that can change in a running session. */
import * as z from 'zod/mini'
import { type JsonObject, objectOf } from '../../core/content'
import { UserError } from '../../core/errors'
import { EFFORTS } from '../../core/model'
import { type Grant, USER_MODES } from '../../core/permission'
import type { Session } from '../../runtime'
import { fieldsOf } from './fields'

const list = z.nullish(z.array(z.string()))
const PERMISSIONS = {
  allow: list,
  ask: list,
  deny: list,
  additionalDirectories: list,
  defaultMode: z.nullish(z.enum(USER_MODES)),
}
const KEYS = {
  model: z.nullish(z.string()),
  effortLevel: z.nullish(z.enum(EFFORTS)),
  permissions: z.nullish(z.object(PERMISSIONS)),
}

const unknownIn = (given: unknown, known: object, lead = '') =>
  Object.keys(objectOf(given)).flatMap((key) => (Object.hasOwn(known, key) ? [] : lead + key))

const grantsIn = (permissions: z.output<typeof KEYS.permissions> & {}): Exclude<Grant, { kind: 'mode' }>[] => [
  ...(['deny', 'ask', 'allow'] as const).map((behavior) => ({
    kind: 'rules' as const,
    behavior,
    rules: permissions[behavior] ?? [],
    scope: 'session' as const,
  })),
  { kind: 'folders', folders: permissions.additionalDirectories ?? [], scope: 'session' },
]

export function flagSettings(session: Session): (request: JsonObject, signal: AbortSignal) => Promise<undefined> {
  /** A later `permissions` replaces an earlier one. */
  let held: ReturnType<typeof grantsIn> = []
  return async (request, signal) => {
    const { model, effortLevel, permissions } = fieldsOf(request, { settings: z.object(KEYS) }).settings
    const others = [
      ...unknownIn(request.settings, KEYS),
      ...unknownIn(objectOf(request.settings).permissions, PERMISSIONS, 'permissions.'),
    ]
    if (others.length > 0)
      throw new UserError(
        `Nothing was applied: ${others.join(', ')} can be set only at the start. Use the settings option.`,
      )
    const remote = await session.remote()
    const wanted = grantsIn(permissions ?? {})
    wanted.forEach(remote.requireBinding)
    if (model !== undefined) await remote.setModel(model ?? undefined, signal)
    if (effortLevel !== undefined) await remote.setEffort(effortLevel ?? undefined)
    if (permissions === undefined) return
    if (permissions?.defaultMode) session.setMode(permissions.defaultMode)
    const earlier = held.map((grant) => ({ ...grant, action: 'remove' as const }))
    held = wanted
    // All at once, so that no call is judged between the old rules and the new.
    await Promise.all([...earlier, ...held].map(remote.grant))
  }
}
