/** Who may change a task, and what follows from a change. It runs in one transaction, which makes a claim atomic. */
import { UserError } from '../../core/errors'
import { type Letter, post } from './mail'
import { type Address, addressOf, covers, LEAD, type Member, nameIn, sessionIn, shown } from './members'
import { peersOf } from './presence'
import type { Store } from './store'
import {
  addBlock,
  blockersOf,
  deleteTask,
  dependentsOf,
  findTask,
  numbered,
  saveTask,
  type Task,
  type Wording,
} from './tasks'

export interface Change {
  taskId: string
  status?: Task['status'] | 'deleted' | undefined
  /** Null gives it back. */
  owner?: Address | null | undefined
  wording: Partial<Wording>
  addBlocks?: string[] | undefined
  addBlockedBy?: string[] | undefined
}

export type Updated =
  | { before: Task; after: Task | undefined; freed: number[]; told: Address[] }
  /** Returned and not thrown, since the note of who waits must be kept. */
  | { refusal: string }

const isLead = ({ address }: Member) => nameIn(address) === LEAD

/** A lead answers for its own teammates, and for a session that is not running. */
function oversees(store: Store, actor: Member, owner: Address): boolean {
  const others = () => peersOf(store, sessionIn(actor.address))
  return isLead(actor) && !others().some(({ tag, isOpen }) => isOpen && tag === sessionIn(owner))
}

/** The task as the change would leave it. */
function applied(task: Task, actor: Member, { status, owner, wording }: Change): Task {
  const next = { ...task, ...wording, ...(Object.keys(wording).length > 0 && { author: actor }) }
  if (status === 'deleted') return next
  if (owner === null)
    return { ...next, owner, status: status ?? (task.status === 'completed' ? task.status : 'pending') }
  if (status === 'pending') return { ...next, status, owner: owner ?? (task.status === status ? task.owner : null) }
  if (status === 'in_progress') return { ...next, status, owner: owner ?? actor.address }
  return { ...next, status: status ?? task.status, owner: owner ?? task.owner ?? (status ? actor.address : null) }
}

function objection(store: Store, actor: Member, task: Task, next: Task, change: Change): string | false {
  const me = actor.address
  const call = (address: Address) => shown(address, sessionIn(me))
  const isReworded = Object.keys(change.wording).length > 0
  const isTaken = !!next.owner && next.owner !== task.owner
  const isStarted = change.status === 'in_progress' || !!change.owner
  if (
    task.status === 'completed' &&
    isStarted &&
    change.status !== 'pending' &&
    (isTaken || next.status !== task.status)
  )
    return `is completed already${task.owner ? `, by ${call(task.owner)}` : ''}. Choose another task`
  if (task.owner && task.owner !== me) {
    const isTouched = isReworded || change.status || change.owner !== undefined
    const mayOverrule = oversees(store, actor, task.owner)
    if (isTaken || (isTouched && !mayOverrule))
      return `is held by ${call(task.owner)}. Choose another task${mayOverrule ? ', or first release it with owner ""' : ''}`
  }
  if (!next.owner && next.status === 'in_progress') return 'cannot be in progress with no owner'
  if (isLead(actor)) return false
  if (isTaken && next.owner !== me) return 'can be given to another only by the lead'
  if ((isReworded || change.status === 'deleted') && task.owner !== me && task.author.address !== me)
    return 'can be reworded or deleted only by its author, its owner or the lead'
  const isFromLead = task.author.address === addressOf(LEAD, sessionIn(me))
  return (
    isTaken &&
    !isFromLead &&
    !covers(task.author.rights, actor.rights) &&
    `was written by ${call(task.author.address)}, which lacks some of your rights, so only the lead can give it to you`
  )
}

export function updateTask(store: Store, actor: Member, change: Change): Updated {
  const me = actor.address
  const before = findTask(store, change.taskId)
  const { id } = before
  const next = applied(before, actor, change)
  const why = objection(store, actor, before, next, change)
  if (why) throw new UserError(`Task #${id} ${why}.`)

  for (const other of change.addBlocks ?? []) addBlock(store, id, findTask(store, other).id)
  for (const other of change.addBlockedBy ?? []) addBlock(store, findTask(store, other).id, id)
  const blockers = blockersOf(store, id)
  const isNewOwner = next.owner !== before.owner
  const isAdvanced = next.status !== before.status && next.status !== 'pending'
  if (blockers.length > 0 && (isAdvanced || (isNewOwner && next.owner === me))) {
    saveTask(store, { ...before, waiting: [...new Set([...before.waiting, me])] })
    return {
      refusal: `Task #${id} is blocked by ${numbered(blockers)}. You will be told when it is free, so do not poll: do other work, or end your reply.`,
    }
  }

  const letters: Omit<Letter, 'id'>[] = []
  const isDeleted = change.status === 'deleted'
  if (isNewOwner && next.owner && next.owner !== me && blockers.length === 0 && next.status !== 'completed')
    letters.push({
      recipient: next.owner,
      sender: me,
      text: `Task #${id} is yours now. Read it with TaskGet, and do it.`,
    })
  const endsNow = before.status !== 'completed' && (isDeleted || next.status === 'completed')
  const dependents = endsNow ? dependentsOf(store, id) : []
  if (isDeleted) deleteTask(store, id)
  else saveTask(store, next)

  const freed = dependents
    .filter((each) => blockersOf(store, each).length === 0)
    .map((each) => findTask(store, each))
    .filter(({ status }) => status !== 'completed')
  for (const task of freed) {
    saveTask(store, { ...task, waiting: [] })
    for (const recipient of new Set([...task.waiting, task.owner ?? me])) {
      const text = `Task #${task.id} is no longer blocked${recipient === task.owner ? ', and it is yours. Read it with TaskGet, and do it' : ''}.`
      if (recipient !== me) letters.push({ recipient, sender: null, text })
    }
  }
  for (const letter of letters) post(store, letter)
  const told = [...new Set(letters.map(({ recipient }) => recipient))]
  return { before, after: isDeleted ? undefined : next, freed: freed.map((task) => task.id), told }
}
