/** Passes a task's questions up to the user of the session that sent it. */
import { isDeepStrictEqual } from 'node:util'
import type { Asked, Board, BoardTask } from '../../core/board'
import { messageOf } from '../../core/errors'
import type { Turn } from '../../loop/ports'
import type { Host } from '../extensions/ports'

type Reply = Omit<NonNullable<Asked['answer']>, 'by'>

interface Relay extends Disposable {
  /** Asks what is new, and withdraws what was answered elsewhere. It does not wait for the user. */
  update(tasks: readonly BoardTask[]): Promise<void>
}

async function replyTo(
  turn: Turn,
  { question: { cwd, agent, ...question } }: Asked,
  signal: AbortSignal,
): Promise<Reply> {
  // A rule that is saved here would not reach the worker.
  const { decision, input } = await turn.settle({ ...question, suggestions: [] }, 'ask', signal)
  if (decision.verdict === 'deny') return { verdict: 'deny', message: decision.reason }
  if (!input || isDeepStrictEqual(input, question.input)) return { verdict: 'allow' }
  // The board's answer cannot rewrite a call, and the user has not approved this one as it stands.
  return { verdict: 'deny', message: `the user answered with this input instead: ${JSON.stringify(input)}` }
}

export function relayQuestions(board: Board, turn: Turn, host: Host): Relay {
  const open = new Map<string, { withdrawal: AbortController; reply?: Reply }>()

  function ask(asked: Asked): void {
    const entry: { withdrawal: AbortController; reply?: Reply } = { withdrawal: new AbortController() }
    open.set(asked.id, entry)
    void replyTo(turn, asked, AbortSignal.any([turn.signal, entry.withdrawal.signal]))
      .catch((error: unknown): Reply => ({ verdict: 'deny', message: `it could not be asked: ${messageOf(error)}` }))
      .then((reply) => Object.assign(entry, { reply }))
  }

  function withdrawAllBut(wanted: readonly string[]): void {
    for (const [id, { withdrawal }] of open) if (!wanted.includes(id) && open.delete(id)) withdrawal.abort()
  }

  return {
    async update(tasks) {
      const waiting = tasks.flatMap(({ id, state, asked }) => (state === 'waiting' && asked ? { id, asked } : []))
      withdrawAllBut(waiting.map(({ asked }) => asked.id))
      for (const { id, asked } of waiting) {
        const reply = open.get(asked.id)?.reply
        if (!open.has(asked.id)) ask(asked)
        else if (reply && !turn.signal.aborted)
          await board.answer(id, asked.id, { ...host.mask.value(reply), by: `the session ${host.place.id}` })
      }
    },
    [Symbol.dispose]: () => withdrawAllBut([]),
  }
}
