/** Hooks that are functions in the program that drives Latigo. */
import { UserError } from '../../core/errors'
import type { Callback } from '../../core/link'
import { type Hook, matcherProblem, type Problem } from './declarations'
import { EVENTS } from './events'

/** They stand ahead of an action, which must not go through because its guard crashed or fell silent. */
const GUARDS = [
  'PreToolUse',
  'PermissionRequest',
  'PreSkillShellCommand',
  'UserPromptSubmit',
  'UserPromptExpansion',
  'PreModelSwitch',
  'ConfigChange',
  'Elicitation',
  'ElicitationResult',
]

export function callbackHooks(callbacks: readonly Callback[]): { hooks: Hook[]; problems: Problem[] } {
  const [hooks, problems]: [Hook[], Problem[]] = [[], []]
  for (const { id, event, matcher, timeout, call, onFailure } of callbacks) {
    const [file, label] = ['the host program', `callback ${id}`]
    const message = EVENTS.has(event) ? matcherProblem(event, matcher) : 'Latigo has no such event'
    if (message && GUARDS.includes(event))
      throw new UserError(`The ${event} ${label} of ${file} would guard nothing: ${message}.`)
    if (message) problems.push({ name: `${event} ${label}`, file, message })
    else {
      const usual = GUARDS.includes(event) ? 'block' : 'continue'
      const handler = { type: 'callback', id, call, timeout, onFailure: onFailure ?? usual } as const
      hooks.push({ id: JSON.stringify([file, event, matcher, id]), event, matcher, handler, label, file })
    }
  }
  return { hooks, problems }
}
