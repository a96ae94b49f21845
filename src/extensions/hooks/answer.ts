/** What a hook meant by its exit code and output, and what several meant together. */

import { isObject, type JsonObject, objectOf, parseOwnJson } from '../../core/content'
import type { HookOutcome } from '../../core/extension'
import { isTooDeep, TOO_DEEP } from '../../core/nesting'
import { oneLine } from '../../core/text'
import type { Hook } from './declarations'
import { EVENTS } from './events'

/** Any handler's result, in a command's terms. */
export interface Ran {
  code: number | null
  stdout: string
  stderr: string
  /** Why it has no exit code, as in "timed out after 5 s". */
  failure?: string
}

const DECISIONS = ['deny', 'defer', 'ask', 'allow'] as const

export interface Said extends HookOutcome {
  /** A denial is in `blocked`. */
  permission?: { decision: 'defer' | 'ask' | 'allow'; reason: string } | undefined
}

export interface Reading extends Said {
  failure?: string | undefined
  /** For the user. */
  messages: string[]
  terminalSequence?: string | undefined
}

export const silence = (): Said => ({ context: [], specific: {} })

const words = (value: unknown) => (typeof value === 'string' && value.trim()) || undefined
const NO_REASON = 'no reason was given'

function jsonProblem({ hookSpecificOutput: specific, decision }: JsonObject, event: string): string | undefined {
  if (decision && decision !== 'block' && decision !== 'approve') return '"decision" must be block or approve'
  if (specific === undefined || specific === null) return undefined
  if (!isObject(specific) || specific.hookEventName !== event)
    return `"hookSpecificOutput" must have "hookEventName": "${event}"`
  const { permissionDecision: permission, updatedInput } = specific
  if (updatedInput && !isObject(updatedInput)) return '"updatedInput" must be an object'
  return permission && !DECISIONS.some((each) => each === permission)
    ? `"permissionDecision" must be one of ${DECISIONS.join(', ')}`
    : undefined
}

function readJson(json: JsonObject, event: string): Reading {
  const specific = objectOf(json.hookSpecificOutput)
  const older = json.decision === 'approve' ? 'allow' : undefined
  const decision =
    event === 'PreToolUse' ? (DECISIONS.find((each) => each === specific.permissionDecision) ?? older) : undefined
  const answer = event === 'PermissionRequest' ? objectOf(specific.decision) : {}
  const reason = words(specific.permissionDecisionReason) ?? words(answer.message) ?? words(json.reason)
  const isBlocked = json.decision === 'block' || decision === 'deny' || answer.behavior === 'deny'
  const stopReason = json.continue === false ? (words(json.stopReason) ?? NO_REASON) : undefined
  return {
    specific,
    blocked: isBlocked ? (reason ?? NO_REASON) : undefined,
    stop: stopReason,
    permission: decision && decision !== 'deny' ? { decision, reason: reason ?? '' } : undefined,
    context: [words(specific.additionalContext) ?? []].flat(),
    messages: [words(json.systemMessage) ?? []].flat(),
    terminalSequence: typeof json.terminalSequence === 'string' ? json.terminalSequence : undefined,
  }
}

function readOutput({ code, stdout, stderr, failure }: Ran, event: string): Reading {
  const nothing = { ...silence(), messages: [] }
  if (failure) return { ...nothing, failure }
  const { blocks, takesText } = EVENTS.get(event) ?? {}
  // `trim` drops a byte-order mark too.
  const text = stdout.trim()
  const json = parseOwnJson(text)
  const isDeep = isTooDeep(json)
  const problem = isObject(json) ? jsonProblem(json, event) : undefined
  const whole = isObject(json) && !problem ? readJson(json, event) : undefined
  // A refusal stands, or the model could get past a guard that echoes its input by nesting that to the limit.
  const refusal = whole?.blocked ? { ...nothing, blocked: whole.blocked } : undefined
  const read = isDeep ? refusal : whole
  if (code === 2) {
    const reason = words(stderr) ?? read?.blocked ?? NO_REASON
    return blocks ? { ...nothing, ...read, blocked: reason } : { ...nothing, messages: [reason] }
  }
  if (code !== 0) {
    // A hook that crashed can still refuse, but nothing else that it said counts.
    const said = words(stderr) ? ` (${oneLine(stderr, 400)})` : ''
    return read?.blocked ? read : { ...nothing, failure: `exited with code ${code}${said}` }
  }
  if (problem) return { ...nothing, failure: `gave an invalid answer (${problem})` }
  if (read || !text) return read ?? nothing
  if (isDeep) return { ...nothing, failure: `printed JSON that is ${TOO_DEEP}` }
  if (takesText) return { ...nothing, context: [text] }
  const isSpoilt = /"(hookSpecificOutput|decision)"\s*:/.test(text)
  return isSpoilt ? { ...nothing, failure: 'printed an answer that is not one valid JSON object' } : nothing
}

function withPath(reading: Reading, { stdout }: Ran): Reading {
  if (reading.failure) return { ...reading, blocked: `it ${reading.failure}` }
  const worktreePath = reading.specific.worktreePath ?? stdout.trim().split('\n').at(-1)?.trim()
  return { ...reading, specific: worktreePath ? { worktreePath } : {} }
}

export function readAnswer({ event, handler }: Hook, ran: Ran): Reading {
  const reading = readOutput(ran, event)
  if (EVENTS.get(event)?.printsPath) return withPath(reading, ran)
  if (reading.failure && handler.onFailure === 'block') return { ...reading, blocked: `the hook ${reading.failure}` }
  const endsTurn = handler.type === 'prompt' && !handler.continueOnBlock && /^(Pre|Post)ToolUse$/.test(event)
  return endsTurn ? { ...reading, stop: reading.blocked } : reading
}

/** Of two values for one field the later counts, but a refusal always stands. */
export function together(all: readonly Said[]): Said {
  const joined = (texts: (string | undefined)[]) => [...new Set(texts)].filter(Boolean).join('\n') || undefined
  const isRefusal = ({ blocked, specific }: Said) => !!blocked || /^(decline|cancel)$/.test(String(specific.action))
  const specifics = [...all.filter((each) => !isRefusal(each)), ...all.filter(isRefusal)].map((each) => each.specific)
  const watched = specifics.map(({ watchPaths }) => watchPaths).filter(Array.isArray)
  return {
    blocked: joined(all.map(({ blocked }) => blocked)),
    stop: joined(all.map(({ stop }) => stop)),
    permission: DECISIONS.flatMap((decision) => all.filter((each) => each.permission?.decision === decision))[0]
      ?.permission,
    context: all.flatMap(({ context }) => context),
    specific: Object.assign({}, ...specifics, watched.length > 0 && { watchPaths: watched.flat() }),
  }
}
