/** Questions that wait for an approver. Each is a row, so an answer still counts after a restart. */

import { randomBytes } from 'node:crypto'
import { UserError } from '../core/errors'
import { ELICITATION } from '../core/mcp'
import type { Answer, Ask, Question } from '../core/permission'
import { digest } from '../host/digest'
import { approversOf, authorize, type Principal, principalName, type Roster } from './access'
import { openConversations } from './conversations'
import type { Bus } from './news'

export interface Approval {
  id: string
  session: string
  question: Question & { cwd: string }
  approvers: string[]
  state: 'pending' | 'allowed' | 'denied' | 'expired' | 'withdrawn'
  settledBy: string | null
  /** What the approver told the agent. */
  message: string | null
  expires: number
}

export interface Approvals {
  askerFor(session: string, cwd: () => string): Ask
  get(id: string): Approval | undefined
  pending(): Approval[]
  /** Throws with the cause if they may not, or if it is settled already. */
  answer(who: Principal, id: string, verdict: 'allow' | 'deny', message?: string): Approval
  /** For when the session's work is over: no answer can be of use any more. */
  withdraw(session: string): void
  expire(): void
}

type Row = Omit<Approval, 'question' | 'approvers'> & Record<'question' | 'approvers', string>

const COLUMNS = 'id, session, question, approvers, state, settledBy, message, expires'
const PENDING = "NOT isSpent AND state = 'pending'"

const parsed = (row: Row): Approval => ({
  ...row,
  question: JSON.parse(row.question),
  approvers: JSON.parse(row.approvers),
})

function answerOf({ state, message }: Approval): Answer {
  if (state === 'allowed') return { verdict: 'allow' }
  return { verdict: 'deny', message: state === 'expired' ? 'nobody answered in time' : (message ?? undefined) }
}

/** `isClosing` keeps a question open that only the gateway's own end has cut off. */
export function openApprovals(roster: Roster, bus: Bus, isClosing: () => boolean): Approvals {
  const { store, config } = roster
  const waiters = new Map<string, (approval: Approval) => void>()
  const where = (condition: string, ...values: (string | number)[]) =>
    store.query<Row>(`SELECT ${COLUMNS} FROM approvals WHERE ${condition} ORDER BY rowid`, ...values).map(parsed)

  /** Only the first to settle it finds it pending. */
  function settle(id: string, state: Approval['state'], by: string | null = null, message: string | null = null) {
    const sql = `UPDATE approvals SET state = ?, settledBy = ?, message = ? WHERE id = ? AND ${PENDING} RETURNING ${COLUMNS}`
    const [approval] = store.query<Row>(sql, state, by, message, id).map(parsed)
    if (!approval) return undefined
    bus.tell({ type: 'approval', approval })
    waiters.get(id)?.(approval)
    return approval
  }

  /** After a restart the model makes its call anew. If that is the very same call, and would do the same, it is the same question. */
  function put(session: string, question: Approval['question']): Approval {
    const hash = digest(JSON.stringify([question.tool, question.input, question.cwd, question.view]))
    const earlier = where('session = ? AND NOT isSpent AND hash = ? AND expires > ?', session, hash, Date.now())
    const unheld = earlier.find(({ id }) => !waiters.has(id))
    if (unheld) return unheld
    const [id, approvers] = [randomBytes(6).toString('hex'), approversOf(config)]
    const expires = Math.round(Date.now() + config.approvalMinutes * 60_000)
    const approval: Approval = {
      id,
      session,
      question,
      approvers,
      state: 'pending',
      settledBy: null,
      message: null,
      expires,
    }
    store.atomically(() => {
      store.query(
        'INSERT INTO approvals (id, session, hash, question, approvers, expires) VALUES (?, ?, ?, ?, ?, ?)',
        ...[id, session, hash, JSON.stringify(question), JSON.stringify(approvers), expires],
      )
      bus.tell({ type: 'approval', approval })
    })
    return approval
  }

  const askerFor: Approvals['askerFor'] = (session, cwd) => async (question, signal) => {
    if (question.tool === ELICITATION) return { verdict: 'deny', message: 'the gateway shows no forms' }
    const approval = put(session, { ...question, cwd: question.cwd ?? cwd() })
    const { promise, resolve } = Promise.withResolvers<Approval | undefined>()
    const giveUp = () => resolve(isClosing() ? undefined : settle(approval.id, 'withdrawn'))
    waiters.set(approval.id, resolve)
    signal.addEventListener('abort', giveUp)
    const settled = approval.state === 'pending' ? await promise : approval
    signal.removeEventListener('abort', giveUp)
    waiters.delete(approval.id)
    if (!settled)
      return { verdict: 'deny', message: 'the gateway stopped before the answer came, so make the same call again' }
    store.query('UPDATE approvals SET isSpent = 1 WHERE id = ?', approval.id)
    return answerOf(settled)
  }

  function expire(): void {
    for (const { id } of where(`${PENDING} AND expires <= ?`, Date.now())) settle(id, 'expired')
  }

  return {
    askerFor,
    expire,
    get: (id) => where('id = ?', id)[0],
    pending: () => where(PENDING),
    answer(who, id, verdict, message) {
      expire()
      const [approval] = where('id = ?', id)
      if (!approval) throw new UserError(`There is no approval ${id}.`)
      const ruling = authorize(roster, who, { to: 'approve', approvers: approval.approvers })
      if (!ruling.isAllowed) throw new UserError(ruling.why)
      // Or an approver could have the owner's agent ask for any call, and then allow it.
      if (message && !ruling.isOwner && openConversations(store).get(approval.session)?.isOwners !== false)
        throw new UserError(
          "Only the owner's words go into the owner's conversation, or to a task. Deny it without words.",
        )
      const by = principalName(who)
      const settled = settle(id, verdict === 'allow' ? 'allowed' : 'denied', by, message)
      if (!settled) throw new UserError(`That approval was ${approval.state} already.`)
      return settled
    },
    withdraw(session) {
      for (const { id } of where(`session = ? AND ${PENDING}`, session)) settle(id, 'withdrawn')
      store.query('UPDATE approvals SET isSpent = 1 WHERE session = ? AND NOT isSpent', session)
    },
  }
}
