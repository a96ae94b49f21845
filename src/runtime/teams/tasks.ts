/** The calls of the task list: their limits, their hooks and their words. */
import { quoted } from '../../agents/team/mail'
import { type Address, addressOf, LEAD, shown } from '../../agents/team/members'
import {
  allTasks,
  blockersOf,
  dependentsOf,
  findTask,
  nextId,
  numbered,
  saveTask,
  type Task,
  type Wording,
} from '../../agents/team/tasks'
import { type Change, updateTask } from '../../agents/team/update'
import { UserError } from '../../core/errors'
import { isBlank, listOf, oneLine } from '../../core/text'
import type { ToolContext, ToolOutput } from '../../core/tool'
import type { Host } from '../extensions/ports'
import type { Team } from './team'

const LONGEST = { subject: 200, activeForm: 200, description: 20_000, metadata: 20_000 }

type Given = { [Field in keyof Wording]?: Wording[Field] | undefined }

/** Only the fields that were given, as they are to be stored. */
function wordingOf({ mask }: Host, given: Given): Partial<Wording> {
  const fields = Object.entries(LONGEST).flatMap(([field, longest]) => {
    const value = given[field as keyof Wording]
    if (value === undefined) return []
    if ((typeof value === 'string' ? value : JSON.stringify(value)).length > longest)
      throw new UserError(`${field} must be at most ${longest} characters long.`)
    if (field !== 'subject') return [[field, value]]
    if (isBlank(String(value))) throw new UserError('subject must not be blank.')
    return [[field, oneLine(String(value), longest)]]
  })
  return mask.value(Object.fromEntries(fields))
}

async function obeyHooks(team: Team, host: Host, event: string, task: Task, signal: AbortSignal): Promise<void> {
  const fields = {
    task_id: String(task.id),
    task_subject: task.subject,
    task_description: task.description,
    team_name: team.name,
    ...(host.self?.name && { teammate_name: host.self.name }),
  }
  const { blocked } = await host.fireHooks(event, undefined, fields, signal)
  if (blocked) throw new UserError(`A ${event} hook blocked it, so nothing was changed: ${blocked}`)
  // A hook that was cut short has not agreed.
  if (signal.aborted) throw new UserError('It was interrupted, and nothing was changed.')
}

/** Its line for the model, and its form for programs. */
function summaryOf({ store, tag }: Team, { id, subject, status, owner }: Task) {
  const [blockers, holder] = [blockersOf(store, id), owner ? shown(owner, tag) : undefined]
  const state = [status, holder, blockers.length > 0 && `blocked by ${numbered(blockers)}`].filter(Boolean)
  const fields = { id: String(id), subject, status, owner: holder, blockedBy: blockers.map(String) }
  return { line: `#${id} [${state.join(', ')}] ${subject}`, fields }
}

export async function create(team: Team, host: Host, given: Given, { signal }: ToolContext): Promise<ToolOutput> {
  const wording = { subject: '', description: '', ...wordingOf(host, given) }
  // The hook needs the id, and nobody may see the task until the hook has agreed.
  const id = team.atomically(() => nextId(team.store))
  const task: Task = { ...wording, id, status: 'pending', owner: null, author: team.member(host), waiting: [] }
  await obeyHooks(team, host, 'TaskCreated', task, signal)
  saveTask(team.store, task)
  return { content: `Created task #${id}.`, details: { task: { id: String(id), subject: task.subject } } }
}

export const get = (team: Team, taskId: string): ToolOutput =>
  team.atomically(() => {
    const task = findTask(team.store, taskId)
    const { description, activeForm, metadata, author } = task
    const [{ line, fields }, blocks] = [summaryOf(team, task), dependentsOf(team.store, task.id)]
    const lines = [
      line,
      ...(blocks.length > 0 ? [`It blocks ${numbered(blocks)}.`] : []),
      `Written by ${shown(author.address, team.tag)}, not by the user:`,
      quoted(description + (metadata ? `\n${JSON.stringify(metadata)}` : '')),
    ]
    const details = { task: { ...fields, description, activeForm, metadata, blocks: blocks.map(String) } }
    return { content: lines.join('\n'), details }
  })

export function list(team: Team): ToolOutput {
  const tasks = team.atomically(() => allTasks(team.store).map((task) => summaryOf(team, task)))
  const content = tasks.map(({ line }) => line).join('\n') || 'There are no tasks.'
  return { content, details: { tasks: tasks.map(({ fields }) => fields) } }
}

function ownerNamed(team: Team, host: Host, given: string): Address | null {
  const name = given === 'team-lead' ? LEAD : given.trim().normalize()
  const names = [LEAD, ...team.mates().keys()]
  if (!name) return null
  if (name === 'me') return team.member(host).address
  if (names.includes(name)) return addressOf(name, team.tag)
  throw new UserError(`"${given}" is not in the team. The owner can be: me, ${listOf(names, 20)}.`)
}

type UpdateInput = Given & Omit<Change, 'owner' | 'wording'> & { owner?: string | undefined }

export async function update(team: Team, host: Host, input: UpdateInput, context: ToolContext): Promise<ToolOutput> {
  const { taskId, ...fields } = input
  if (Object.keys(fields).length === 0) throw new UserError('Nothing was changed: give a field besides taskId.')
  const owner = input.owner === undefined ? undefined : ownerNamed(team, host, input.owner)
  const apply = () => updateTask(team.store, team.member(host), { ...input, owner, wording: wordingOf(host, input) })

  const trial = input.status === 'completed' ? team.rehearse(apply) : undefined
  if (trial && 'after' in trial && trial.after && trial.before.status !== 'completed')
    await obeyHooks(team, host, 'TaskCompleted', trial.after, context.signal)
  const updated = team.atomically(() => {
    const outcome = apply()
    // Its last blocker ended between the two, so no hook has seen it.
    if (trial && 'refusal' in trial && 'after' in outcome)
      throw new UserError('The task was blocked until a moment ago. Send the call again.')
    return outcome
  })
  if ('refusal' in updated) throw new UserError(updated.refusal)

  const { before, after, freed, told } = updated
  const lines = [after ? summaryOf(team, after).line : `Deleted task #${before.id}.`]
  if (freed.length > 0) lines.push(`No longer blocked: ${numbered(freed)}.`)
  for (const reader of told)
    lines.push(`A message was sent, and ${shown(reader, team.tag)} ${await team.deliver(reader)}`)
  const details = { success: true, taskId: String(before.id), updatedFields: Object.keys(fields) }
  return { content: lines.join('\n'), details }
}
