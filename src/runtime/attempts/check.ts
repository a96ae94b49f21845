/** Runs a task's check between the agent's turns, as `--verify` would. */
import { textOf } from '../../core/content'
import { type Notice, notice, type Outcome } from '../../core/entry'
import { messageOf } from '../../core/errors'
import { authorize } from '../../loop/authorize'
import type { Plan } from '../../loop/pipeline'
import type { Turn } from '../../loop/ports'
import type { Opened } from '../embedding'
import { verifying } from '../verify'

/** Stands for a call's id, in a question about the check. */
export const CHECK_CALL = 'task-check'

export type Checking =
  | { is: 'passed' }
  /** The agent is to try again, and be told this. */
  | { is: 'returned'; words: Notice }
  | { is: 'failed' | 'refused'; reason: string }

/** Only the owner's command runs without leave. */
export function openCheck({ driver, commands, gate }: Opened, command: string, isOwners: boolean) {
  let exitCode: number | null = null
  const verify = verifying({
    command,
    name: 'The check',
    folder: gate.folder,
    shell: commands.shell,
    record(fact) {
      if (fact.kind === 'verify') exitCode = fact.checks.at(-1)?.exitCode ?? null
      driver.record(fact)
    },
  })

  /** By the hooks, the rules and the approvals that a call of the agent's would meet. */
  async function objection(usual: Turn): Promise<string | undefined> {
    const cwd = gate.folder()
    const turn: Turn = { ...usual, toolContext: (id) => ({ ...usual.toolContext(id), cwd }) }
    const [tool, call] = [commands.bash, { type: 'call' as const, id: CHECK_CALL, name: 'Bash', input: { command } }]
    const input = tool.validate(call.input)
    const effects = tool.effects(input, turn.toolContext(call.id))
    const asked: Plan = {
      call,
      tool,
      input,
      effects,
      ruling: turn.decide({ tool: 'Bash', input: call.input, effects }),
    }
    const planned = turn.overseer?.watches(turn, asked) ? await turn.overseer.before(turn, asked) : asked
    if (planned === 'deferred') return 'A hook deferred it.'
    const authorized = 'result' in planned ? planned : await authorize(turn, planned)
    if (authorized === 'deferred') return 'It waits for an approval.'
    const outcome = 'result' in authorized ? authorized : authorized.outcome
    if ('result' in outcome) return textOf(outcome.result.content)
    return outcome.call.input.command === command ? undefined : 'A hook would have another command run in its place.'
  }

  async function run(turn: Turn): Promise<Checking> {
    const refusal = isOwners ? undefined : await objection(turn)
    if (refusal) return { is: 'refused', reason: `The check may not run (${command}). ${refusal}` }
    const verdict = await verify(turn)
    // For the transcript, which shows a notice's command.
    const shell = { command, exitCode, output: '' }
    if (verdict && !('reason' in verdict)) return { is: 'returned', words: { ...verdict, shell } }
    const reason = verdict && ('message' in verdict ? verdict.message : verdict.reason)
    driver.record({ ...notice('verify', reason ?? `The check passed: ${command}`), shell })
    return reason ? { is: 'failed', reason } : { is: 'passed' }
  }

  return async (): Promise<Checking> => {
    let result: Checking = { is: 'failed', reason: 'The check did not run.' }
    driver.perform(command, async function* (turn): AsyncGenerator<never, Outcome> {
      result = await run(turn).catch((error) => ({
        is: 'failed',
        reason: `The check did not run. ${messageOf(error)}`,
      }))
      return { reason: 'completed' }
    })
    await driver.idle()
    return result
  }
}
