/** The hooks of one turn: around its calls and compactions, and at the end of each step. */
import { callsOf, type JsonObject, textOf } from '../../../core/content'
import type { Outcome } from '../../../core/entry'
import { beforeStopping, type Step, type StepCheck } from '../../../core/step'
import { oneLine } from '../../../core/text'
import type { Overseer } from '../../../loop/ports'
import { childPlace } from '../../../session/children'
import { claudeView } from '../../../session/claude-view'
import {
  afterCall,
  answerQuestion,
  beforeCall,
  type CallScene,
  inputOf,
  isWatched,
  onClassifierDenial,
  responseOf,
} from './calls'
import { hookNotice, type Scene } from './scene'

const MAX_STOP_BLOCKS = 8

export interface TurnHooks {
  overseer: Overseer
  /** With the turn's other checks among them. */
  checks: StepCheck[]
}

export interface TurnParts {
  createChecks(): StepCheck[]
  restart(source: 'compact', signal: AbortSignal): Promise<void>
  jobs(): readonly { id: string; description: string }[]
}

export function turnHooks(session: Scene, { createChecks, restart, jobs }: TurnParts): TurnHooks {
  const { has, fire, host } = session
  /** The calls of this step that ran, by id. */
  const ran = new Map<string, JsonObject>()
  let stopped: string | undefined
  let blocks = 0
  const scene: CallScene = {
    ...session,
    stop(reason) {
      stopped ??= reason
    },
  }
  const ending = (message: string): Outcome => ({ reason: 'hook_stopped', message })

  const overseer: Overseer = {
    watches: (turn, planned) => has('PreToolUse') && isWatched(scene, turn, planned),
    before: (turn, planned) => beforeCall(scene, turn, planned),
    async after(turn, planned, done) {
      const finished =
        has('PostToolUse') || has('PostToolUseFailure') ? await afterCall(scene, turn, planned, done) : done
      if (has('PostToolBatch'))
        ran.set(planned.call.id, {
          tool_name: planned.tool.name,
          tool_input: inputOf(turn, planned),
          tool_response: responseOf(finished),
        })
      return finished
    },
    deputy: (turn, planned) => ({
      async answer(question) {
        const answer = has('PermissionRequest') ? await answerQuestion(scene, turn, planned, question) : undefined
        const [type, message] = ['permission_prompt', `Latigo needs your permission to use ${question.tool}`]
        if (!answer && turn.canAsk)
          scene.announce('Notification', type, { message, title: 'Latigo', notification_type: type })
        return answer
      },
      onBlocked: (reason) => onClassifierDenial(scene, turn, planned, reason),
    }),
    async beforeCompaction(trigger, focus, signal) {
      const { blocked, stop } = await fire(
        'PreCompact',
        trigger,
        { trigger, custom_instructions: focus || null },
        signal,
      )
      return (blocked ?? stop) && `A PreCompact hook blocked the compaction: ${blocked ?? stop}`
    },
    async afterCompaction(trigger, summary, signal) {
      await restart('compact', signal)
      await fire('PostCompact', trigger, { trigger, compact_summary: summary }, signal)
      return scene.takeNews()
    },
  }

  async function afterBatch({ reply, results, signal }: Step): Promise<void> {
    const tool_calls = callsOf(reply.parts).map(({ id, name, input }, at) => ({
      ...(ran.get(id) ?? { tool_name: name, tool_input: input, tool_response: textOf(results[at]?.content ?? []) }),
      tool_use_id: id,
    }))
    ran.clear()
    const { blocked, stop, context } = await fire('PostToolBatch', undefined, { tool_calls }, signal)
    scene.tell('PostToolBatch', context)
    if (blocked ?? stop) scene.stop(`A PostToolBatch hook stopped the turn: ${blocked ?? stop}`)
  }

  const afterStep: StepCheck = async (step) => {
    if (step.results.length > 0 && has('PostToolBatch')) await afterBatch(step)
    return stopped ? ending(stopped) : undefined
  }

  const atStop: StepCheck = async ({ reply, signal }) => {
    const { self } = host
    const event = self ? 'SubagentStop' : 'Stop'
    if (!has(event) || self?.purpose) return undefined
    const background = [...jobs().map((job) => ({ ...job, type: 'shell' })), ...host.tasks.running()]
    const fields = {
      stop_hook_active: blocks > 0,
      last_assistant_message: textOf(reply.parts, '\n\n'),
      background_tasks: background.map(({ id, type, description }) => ({ id, type, status: 'running', description })),
      session_crons: host.crons(),
      ...(self && {
        agent_transcript_path: claudeView(host.log, childPlace(host.place, self.id), host.options.cwd, host.warn)(),
      }),
    }
    const { blocked, stop, context } = await fire(event, self?.type, fields, signal)
    if (signal.aborted) return undefined
    if (stop) return ending(`A ${event} hook stopped the turn: ${stop}`)
    if (!blocked && context.length === 0) return undefined
    if (blocks++ === MAX_STOP_BLOCKS) {
      host.warn(
        `A ${event} hook has kept the turn going ${MAX_STOP_BLOCKS} times, so it ends here. The hook should check stop_hook_active.`,
      )
      return undefined
    }
    if (blocked) host.warn(`A ${event} hook keeps the turn going: ${oneLine(blocked, 300)}`)
    return hookNotice(event, [...(blocked ? [`Do not stop yet: ${blocked}`] : []), ...context].join('\n'))
  }
  return { overseer, checks: [afterStep, beforeStopping(createChecks, atStop)] }
}
