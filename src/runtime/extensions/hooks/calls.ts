/** The hooks around one tool call. */
import { isDeepStrictEqual } from 'node:util'
import { isObject, type JsonObject, objectOf, objectsIn, text, textOf } from '../../../core/content'
import { grantOf, suggestionsShape } from '../../../core/grants'
import type { Answer, Question, Ruling, Verdict } from '../../../core/permission'
import { clip, oneLine } from '../../../core/text'
import { type Said, together } from '../../../extensions/hooks/answer'
import { type Hook, matches } from '../../../extensions/hooks/declarations'
import { responseText } from '../../../extensions/hooks/output'
import { type Finished, type Plan, plan, shown } from '../../../loop/pipeline'
import type { Turn } from '../../../loop/ports'
import { decide } from '../../../permissions/decide'
import { type Face, otherFaces, ownFace, partResponse } from './faces'
import { watchEdited } from './reformat'
import type { Scene } from './scene'

export interface CallScene extends Scene {
  /** Ends the turn once the step is over. */
  stop(reason: string): void
}

interface Audience {
  face: Face
  hooks: Hook[]
}

const sentence = (reason: string) => reason.replace(/\.$/, '')

/** Each face of the call that some hook matches. A hook that matches anything sees a patch by its files alone, and a monitor as Bash. */
function audiences(scene: Scene, turn: Turn, event: string, planned: Plan): Audience[] {
  const from = turn.toolContext(planned.call.id)
  const parts = otherFaces(planned, from)
  // An MCP tool may have been renamed, and a hook still knows it by its whole name.
  const wholeNames = planned.effects.flatMap((effect) => (effect.kind === 'mcp' && effect.spellings?.[0]) || [])
  const aliases = [...(planned.tool.aliases ?? []), ...wholeNames]
  const sees = (hook: Hook, face: Face) =>
    parts.includes(face)
      ? matches(hook, face.tool)
      : [face.tool, ...aliases].some((name) => matches(hook, name)) && (parts.length === 0 || !matches(hook, '\0'))
  return [ownFace(planned, from), ...parts].map((face) => ({
    face,
    hooks: scene.registry.of(event).filter((hook) => sees(hook, face)),
  }))
}

/** What each face's hooks said. A patch's files go one after another, as separate calls would. */
async function hear(
  scene: CallScene,
  event: string,
  all: readonly Audience[],
  more: (face: Face) => JsonObject,
  signal?: AbortSignal,
): Promise<(Said & { face: Face })[]> {
  const heard = []
  for (const { face, hooks } of all) {
    const fields = { tool_name: face.tool, tool_input: face.input, mcp_server: face.server, ...more(face) }
    const said = await scene.run(hooks, { subject: face.tool, fields, signal, request: face })
    scene.tell(event, said.context)
    if (said.stop) scene.stop(`A ${event} hook stopped the turn: ${said.stop}`)
    heard.push({ ...said, face })
  }
  return heard
}

/** A yes for the call itself, or for every file of a patch. */
function isUnanimous<Heard extends { face: Face }>(
  [own, ...parts]: Heard[],
  agrees: (heard: Heard) => boolean,
): boolean {
  return (!!own && agrees(own)) || (parts.length > 0 && parts.every(agrees))
}

/** Whether only the mode stands in its way. A deny rule, an ask rule, a protected path and plan mode do not give way to a hook. */
function hookMayAllow({ host }: Scene, { tool, call, effects, ruling }: Plan): boolean {
  const policy = host.gate.policy()
  if (policy.mode === 'plan' && ruling.verdict === 'deny') return false
  return (
    decide({ ...policy, mode: 'bypassPermissions' }, { tool: tool.name, input: call.input, effects }).verdict ===
    'allow'
  )
}

function ruled(planned: Plan, verdict: Verdict, reason: string): Plan {
  const findings = [...planned.ruling.findings, { subject: planned.tool.name, verdict, reason }]
  const ruling: Ruling = { ...planned.ruling, verdict, reason, findings }
  return { ...planned, ruling }
}

const isRewrite = (input: unknown, face: Face): input is JsonObject =>
  isObject(input) && !isDeepStrictEqual(input, face.input)

const inputAfter = (face: Face, rewritten: unknown) => face.restore?.(objectOf(rewritten)) ?? objectOf(rewritten)

const unappliable = (input: unknown) =>
  `a hook wants this change instead, which cannot be put into a patch for you: ${clip(JSON.stringify(input), 4000)}`

export const isWatched = (scene: Scene, turn: Turn, planned: Plan): boolean =>
  audiences(scene, turn, 'PreToolUse', planned).some(({ hooks }) => hooks.length > 0)

export async function beforeCall(scene: CallScene, turn: Turn, asked: Plan): Promise<Plan | Finished | 'deferred'> {
  const { call } = asked
  const { host } = scene
  const all = audiences(scene, turn, 'PreToolUse', asked)
  const heard = await hear(scene, 'PreToolUse', all, () => ({ tool_use_id: call.id }), turn.signal)
  const { blocked, permission } = together(heard)
  if (blocked) return ruled(asked, 'deny', `a PreToolUse hook blocked it: ${sentence(blocked)}`)
  const rewrites = heard.filter(({ specific, face }) => isRewrite(specific.updatedInput, face))
  const ofPart = rewrites.find(({ face }) => face.part)
  if (ofPart) return ruled(asked, 'deny', unappliable(ofPart.specific.updatedInput))

  // Judged again in any case, since the disk may have changed in the wait.
  const input = rewrites[0] && inputAfter(rewrites[0].face, rewrites[0].specific.updatedInput)
  const planned = plan(turn, { ...call, input: input ?? call.input })
  if ('result' in planned) return planned
  const change = input ? `a PreToolUse hook changed its input to ${clip(JSON.stringify(input), 2000)}` : ''
  const why = permission?.reason ? `: ${sentence(permission.reason)}` : ''
  const isAllowed = isUnanimous(heard, (each) => each.permission?.decision === 'allow')
  const { mode, neverAsk } = host.gate.policy()

  let outcome = planned
  if (permission?.decision === 'allow') {
    if (isAllowed && hookMayAllow(scene, planned))
      outcome = ruled(planned, 'allow', `a PreToolUse hook allowed it${why}`)
  } else if (permission && (planned.ruling.verdict !== 'deny' || hookMayAllow(scene, planned))) {
    if (permission.decision === 'defer' && host.options.isHeadless) return 'deferred'
    outcome =
      mode === 'dontAsk' || neverAsk
        ? ruled(planned, 'deny', `a PreToolUse hook asks for approval${why}, and whatever would ask is denied here`)
        : ruled(planned, 'ask', `a PreToolUse hook asks for approval${why}`)
  }
  if (!change) return outcome
  // A wrapper around a command must not hide it from the rule that names it.
  if (outcome.ruling.verdict !== 'deny' && !hookMayAllow(scene, asked))
    outcome = ruled(planned, asked.ruling.verdict === 'deny' ? 'deny' : 'ask', asked.ruling.reason)
  // The screen shows the call as the model wrote it.
  if (outcome.ruling.verdict === 'ask' && turn.canAsk) host.warn(host.mask.value(`${planned.tool.name}: ${change}`))
  return { ...outcome, ruling: { ...outcome.ruling, reason: `${outcome.ruling.reason}; ${change}` } }
}

/** Undefined leaves the question to the user. */
export async function answerQuestion(
  scene: CallScene,
  turn: Turn,
  planned: Plan,
  question: Question,
): Promise<Answer | undefined> {
  const all = audiences(scene, turn, 'PermissionRequest', planned)
  const fields = { permission_suggestions: suggestionsShape(question.suggestions) }
  const heard = (await hear(scene, 'PermissionRequest', all, () => fields, turn.signal)).map((each) => ({
    ...each,
    decision: isObject(each.specific.decision) ? each.specific.decision : {},
  }))
  const { blocked } = together(heard)
  if (blocked)
    return { verdict: 'deny', message: blocked, interrupt: heard.some(({ decision }) => decision.interrupt === true) }
  if (!isUnanimous(heard, ({ decision }) => decision.behavior === 'allow')) return undefined
  const rewrites = heard.filter(({ decision, face }) => isRewrite(decision.updatedInput, face))
  const ofPart = rewrites.find(({ face }) => face.part)
  if (ofPart) return { verdict: 'deny', message: unappliable(ofPart.decision.updatedInput) }

  const input = rewrites[0] && inputAfter(rewrites[0].face, rewrites[0].decision.updatedInput)
  const effects = planned.effects.filter(({ kind }) => kind !== 'question')
  // For a plan or a question, the input is the answer, and the hook is how the user chose to give it.
  const isPut = effects.length < planned.effects.length
  const final = isPut ? { ...planned, effects } : plan(turn, { ...planned.call, input: input ?? planned.call.input })
  if ('result' in final) return { verdict: 'deny', message: textOf(final.result.content) }
  // The call as the model wrote it counts too, whichever hook has rewritten it.
  const { call = planned.call } = turn.conversation.open.find(({ call }) => call.id === planned.call.id) ?? {}
  const written = isPut ? final : plan(turn, call)
  if ('result' in written || !hookMayAllow(scene, written) || !hookMayAllow(scene, final)) return undefined
  const grants = heard.flatMap(({ decision }) =>
    objectsIn(decision.updatedPermissions).flatMap((each) => grantOf(each) ?? []),
  )
  return { verdict: 'allow', input, grants }
}

export async function onClassifierDenial(scene: CallScene, turn: Turn, planned: Plan, reason: string): Promise<void> {
  const all = audiences(scene, turn, 'PermissionDenied', planned)
  const heard = await hear(
    scene,
    'PermissionDenied',
    all,
    () => ({ tool_use_id: planned.call.id, reason }),
    turn.signal,
  )
  if (together(heard).specific.retry === true)
    scene.tell('PermissionDenied', [`You may try the denied ${planned.tool.name} call again.`])
}

export const responseOf = ({ result, details }: Finished): unknown => details ?? textOf(result.content)

export const inputOf = (turn: Turn, planned: Plan): JsonObject =>
  ownFace(planned, turn.toolContext(planned.call.id)).input

export async function afterCall(scene: CallScene, turn: Turn, planned: Plan, finished: Finished): Promise<Finished> {
  const { result } = finished
  const { signal } = turn
  const event = result.isError ? 'PostToolUseFailure' : 'PostToolUse'
  // A formatter has nothing to do with a file that is gone.
  const all = audiences(scene, turn, event, planned).filter(
    ({ hooks, face }) => hooks.length > 0 && (result.isError || !face.part?.isRemoved),
  )
  if (all.length === 0) return finished
  const fields = (face: Face) => ({
    tool_use_id: result.callId,
    duration_ms: Math.round(finished.ms ?? 0),
    ...(result.isError
      ? { error: textOf(result.content).replace(/<\/?tool_use_error>/g, ''), is_interrupt: signal.aborted }
      : { tool_response: face.part ? partResponse(face, result.view) : responseOf(finished) }),
  })
  if (signal.aborted) {
    scene.beside(hear(scene, event, all, fields))
    return finished
  }

  const context = turn.toolContext(result.callId)
  const changes = watchEdited(result, context.mayShow)
  const { blocked, specific } = together(await hear(scene, event, all, fields, signal))
  if (blocked) scene.host.warn(`A ${event} hook objects: ${oneLine(blocked, 300)}`)
  const { news, seen } = await changes()
  scene.tell(event, [...(blocked ? [`It objects to your ${planned.tool.name} call: ${blocked}`] : []), ...news])
  const state = news.length > 0 ? { ...result.state, seen: { ...result.state?.seen, ...seen } } : result.state
  const details = result.isError
    ? undefined
    : (specific.updatedToolOutput ?? (planned.tool.server && specific.updatedMCPToolOutput))
  if (details === undefined || details === null) return { ...finished, result: { ...result, state } }
  // What the model reads is no longer the file, so it must not count as having seen it.
  const { page: _, seen: known, ...rest } = state ?? {}
  const content = shown(turn, planned.tool, [text(responseText(details))], context.blobs)
  return { result: { ...result, content, state: { ...rest, ...(result.view && known && { seen: known }) } }, details }
}
