/**
 * Each waiting task has a row among the gateway's approvals, so that chats, the page and the API show and settle it as
 * they do any other. The board has the last word: a row is spent only once the board agrees, or has overruled it.
 */
import type { Asked, Board, BoardTask } from '../../core/board'
import { UserError } from '../../core/errors'
import { digest } from '../../host/digest'
import { approversOf, authorize, type Principal, type Roster } from '../access'
import type { Approval } from '../approvals'
import { postOutcome, postQuestion } from '../channels/asking'
import { outcomeOf } from '../channels/question'
import type { Address } from '../outbox'
import type { Gateway } from '../ports'
import { TASK_PREFIX, taskOf } from './asker'
import { titleOf } from './overview'

/** A parked task holds no worker, so its question can wait. */
const NEVER = Date.UTC(9999, 0)
const OPEN = `session LIKE '${TASK_PREFIX}%' AND NOT isSpent`

export interface Questions {
  /** Whether an answer has been given here that the board has not had. */
  hasAnswers(): boolean
  reconcile(board: Board): Promise<void>
}

/** Or an approver could have the agent ask for any call, and then allow it. */
export function refuseOthersWords(roster: Roster, who: Principal, message: string | undefined): void {
  if (message && !authorize(roster, who, { to: 'admin' }).isAllowed)
    throw new UserError("Only the owner's words go to a task's agent. Deny it without words.")
}

const idOf = (task: string, { id }: Asked) => digest(`${task}/${id}`).slice(0, 12)
const stateOf = (answer: Asked['answer'] | undefined): Approval['state'] =>
  answer ? (answer.verdict === 'allow' ? 'allowed' : 'denied') : 'withdrawn'

export function openQuestions(gateway: Gateway, chat: Address | undefined): Questions {
  const { store, approvals, outbox, bus, config } = gateway
  const approvers = JSON.stringify(approversOf(config))
  // These outlast changes to the settings, and someone who has been made an approver since should have a say.
  store.query(`UPDATE approvals SET approvers = ? WHERE ${OPEN}`, approvers)

  function put(task: BoardTask, asked: Asked): void {
    const id = idOf(task.id, asked)
    const isNew = store.query(
      'INSERT OR IGNORE INTO approvals (id, session, hash, question, approvers, expires) VALUES (?, ?, ?, ?, ?, ?) RETURNING id',
      ...[id, TASK_PREFIX + task.id, asked.id, JSON.stringify(asked.question), approvers, NEVER],
    ).length
    const approval = approvals.get(id)
    if (approval?.state !== 'pending') return
    if (chat) postQuestion(outbox, approval, [chat], `task ${task.id}, ${titleOf(task)}`)
    if (isNew) bus.tell({ type: 'approval', approval })
  }

  /** Ends a row as the board has it. A task that has gone on no longer says what its answer was. */
  function close(id: string, given: Asked['answer'] | undefined, hasGoneOn = false): void {
    const before = approvals.get(id)
    if (!before) return
    const approval = { ...before, state: stateOf(given), settledBy: given?.by ?? null }
    const sql = 'UPDATE approvals SET state = ?, settledBy = ?, isSpent = 1, expires = ? WHERE id = ?'
    store.query(sql, approval.state, approval.settledBy, Date.now(), id)
    if (before.state === approval.state) return
    const outcome = hasGoneOn ? `Approval ${id} was settled elsewhere.` : outcomeOf(approval)
    if (before.state === 'pending') postOutcome(outbox, id, outcome)
    else if (chat) outbox.post(`approval/${id}/late`, chat, { text: `That answer came too late. ${outcome}` })
    bus.tell({ type: 'approval', approval })
  }

  async function settle(board: Board, { id, session, state, settledBy, message }: Approval): Promise<void> {
    const task = await board.get(taskOf(session) ?? '')
    const asked = task?.asked && idOf(task.id, task.asked) === id ? task.asked : undefined
    if (task?.state !== 'waiting' || !asked)
      return store.atomically(() => close(id, asked?.answer, !asked && task?.state !== 'cancelled'))
    if (state === 'pending') return
    const verdict = state === 'allowed' ? 'allow' : 'deny'
    const given = { verdict, message: message ?? undefined, by: settledBy ?? '' } as const
    await board.answer(task.id, asked.id, given)
    store.atomically(() => close(id, given))
  }

  return {
    hasAnswers: () => store.query(`SELECT 1 FROM approvals WHERE ${OPEN} AND state != 'pending' LIMIT 1`).length > 0,
    async reconcile(board) {
      const waiting = await board.list({ states: ['waiting'] })
      const asking = new Set(waiting.map(({ id, asked }) => asked && idOf(id, asked)))
      for (const { id, state } of store.query<Approval>(`SELECT id, state FROM approvals WHERE ${OPEN}`)) {
        const approval = (state !== 'pending' || !asking.has(id)) && approvals.get(id)
        if (approval) await settle(board, approval)
      }
      store.atomically(() => {
        for (const task of waiting) if (task.asked) put(task, task.asked)
      })
    },
  }
}
