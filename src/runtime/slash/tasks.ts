/** `/tasks`: background jobs, children at any depth, and whatever else will wake the agent. */
import { join } from 'node:path'
import { readRun } from '../../agents/workflow/journal'
import { agentTitle, ENDED, spentText } from '../../core/agent-text'
import type { Conversed, Offer } from '../../core/command'
import { callLabel, callsOf, textOf } from '../../core/content'
import { notice } from '../../core/entry'
import { UserError } from '../../core/errors'
import type { JobInfo } from '../../core/event'
import type { BackgroundTask } from '../../core/tasks'
import { listOf, oneLine } from '../../core/text'
import { childEntries, findChild, recentChildren } from '../../session/child-logs'
import { type ChildRecord, childPlace } from '../../session/children'
import type { Running } from '../agents/ports'
import { journalsOf } from '../agents/workflows/desk'
import { firstWord, type Workings } from './workings'

const TAIL_CHARACTERS = 4000
const MOST_LISTED = 20

interface Item {
  id: string
  name?: string | undefined
  title: string
  state?: string
  /** With at most so many lines of what it did last. */
  describe(lines: number): string
  /** Where all of it is. */
  file?: string
  /** Only while it runs. */
  stop?(): Promise<void>
}

const described = ({ id, title, state }: Omit<Item, 'describe'>, lines: readonly string[] = []) =>
  [[id, oneLine(title, 120), ...(state ? [state] : [])].join('  '), ...lines].join('\n  ')

const jobItem = ({ commands: { jobs }, driver }: Workings, { id, description, outputFile }: JobInfo): Item => ({
  id,
  title: description,
  file: outputFile,
  describe: (lines) =>
    described(
      { id, title: description },
      (jobs.tail(id, TAIL_CHARACTERS) || '(no output yet)').split('\n').slice(-lines),
    ),
  async stop() {
    await jobs.stop(id)
    driver.submit(notice('job', `The user stopped background job ${id} (${description}).`))
  },
})

async function stopTask({ driver }: Workings, task: BackgroundTask): Promise<void> {
  driver.submit(notice('task', `The user stopped background task ${task.id}. ${await task.stop()}`))
}

function taskItem(workings: Workings, task: BackgroundTask): Item {
  const title = task.type === 'local_workflow' ? `workflow ${task.description}` : task.description
  const item = { id: task.id, name: task.name, title, state: 'running' }
  const output = task.type === 'monitor' && { file: join(workings.commands.shell.outputFolder, `${task.id}.log`) }
  return { ...item, ...output, describe: () => described(item), stop: () => stopTask(workings, task) }
}

async function stopChild(workings: Workings, { agent, stop, done }: Running): Promise<void> {
  const task = workings.tasks.running().find(({ id }) => id === agent.id)
  if (task) return stopTask(workings, task)
  // Whoever waits for it gets its report, which does not say whose doing this was.
  if (!agent.purpose)
    workings.driver.submit(notice('task', `The user stopped agent ${agent.id}, ${agentTitle(agent)}.`))
  stop()
  await done
}

function stateOf({ tree }: Workings, { id, status }: ChildRecord): string {
  const now = tree.running.get(id)?.status()
  if (now) return `${now.isQueued ? 'queued' : 'running'}, ${spentText(now.spent)}`
  return ENDED[status === 'running' ? 'failed' : status]
}

function childItem(workings: Workings, record: ChildRecord): Item {
  const { id, name } = record
  const running = workings.tree.running.get(id)
  const item = { id, name, title: agentTitle(record), state: stateOf(workings, record) }
  const deeds = () =>
    childEntries(workings.place, id)
      .flatMap((entry) => (entry.kind === 'assistant' ? [entry.parts] : []))
      .flatMap((parts) => [oneLine(textOf(parts), 200), ...callsOf(parts).map((call) => callLabel(call))])
      .filter(Boolean)
  return {
    ...item,
    file: childPlace(workings.place, id).log,
    describe: (lines) => described(item, deeds().slice(-lines)),
    ...(running && { stop: () => stopChild(workings, running) }),
  }
}

function endedWorkflow({ place }: Workings, id: string): Item {
  const item = { id, title: 'a workflow', state: 'ended' }
  try {
    const { start, end } = readRun(journalsOf(place), id)
    Object.assign(item, { title: `workflow ${start.name}`, state: end ? ENDED[end.status] : 'was cut off' })
  } catch {
    // Its agents can be read without its journal, whose damage /workflows reports.
  }
  return { ...item, describe: () => described(item) }
}

/** What runs comes first. `listed` leaves out a workflow's agents, which are under its id. */
function survey(workings: Workings) {
  const { commands, tasks, tree, place } = workings
  const records = recentChildren(place)
  const runs = ({ id }: ChildRecord) => tree.running.has(id)
  const byId = new Map(records.map((record) => [record.id, record]))
  const running = [...tree.running.keys()].flatMap((id) => byId.get(id) ?? [])
  const children = (wanted: (record: ChildRecord) => boolean, mostEnded: number) =>
    [...running.filter(wanted), ...records.filter((each) => !runs(each) && wanted(each)).slice(0, mostEnded)].map(
      (record) => childItem(workings, record),
    )
  const others = [
    ...commands.jobs.running().map((job) => jobItem(workings, job)),
    ...tasks.running().flatMap((task) => (tree.running.has(task.id) ? [] : taskItem(workings, task))),
  ]
  const ended = [...new Set(records.flatMap(({ workflow }) => workflow ?? []))]
    .filter((id) => !others.some((item) => item.id === id))
    .slice(0, MOST_LISTED)
    .map((id) => endedWorkflow(workings, id))
  return {
    listed: [
      ...others,
      ...children((record) => !record.workflow && (!record.purpose || runs(record)), MOST_LISTED),
      ...ended,
    ],
    members: (id: string) => children(({ workflow }) => workflow === id, MOST_LISTED).slice(0, MOST_LISTED),
    find(key: string): Item | undefined {
      const record = findChild([...running, ...records], key)
      const other = [...others, ...ended].find(({ id, name }) => id === key || name === key.normalize())
      return record && (runs(record) || !other) ? childItem(workings, record) : other
    },
  }
}

export function offer(workings: Workings, argument: string): Offer | undefined {
  const { listed, members } = survey(workings)
  const items = argument ? members(argument) : listed
  if (items.length === 0) return undefined
  return {
    title: argument ? `The latest agents of workflow ${argument}` : 'Agents and background work',
    options: items.flatMap(({ id, title, state, stop }) => [
      { label: `Show ${oneLine(title, 40)}`, detail: state ? `${id}, ${state}` : id, argument: id },
      ...(stop ? [{ label: `Stop ${oneLine(title, 40)}`, detail: id, argument: `stop ${id}` }] : []),
    ]),
  }
}

export function conversation(workings: Workings, argument: string): Conversed | undefined {
  const record = findChild(recentChildren(workings.place), argument)
  if (!record) return undefined
  const title = `Agent ${record.id}, ${agentTitle(record)}: ${stateOf(workings, record)}`
  return { title, entries: childEntries(workings.place, record.id) }
}

export async function answer(workings: Workings, argument: string): Promise<string> {
  const { listed, members, find } = survey(workings)
  if (!argument)
    return listed.map((item) => (item.stop ? item.describe(3) : described(item))).join('\n') || 'Nothing is running.'
  const [action, rest] = firstWord(argument)
  const isStop = action === 'stop'
  const item = find(isStop ? rest : argument)
  if (!item || (isStop && !item.stop)) {
    const running = listed.flatMap(({ id, stop }) => (stop ? id : []))
    const lead = item ? `${item.id} has ended already.` : 'Name a job, an agent or a task.'
    throw new UserError(`${lead} Running now: ${listOf(running, MOST_LISTED) || 'none'}.`)
  }
  if (!isStop)
    return [
      item.describe(20),
      ...members(item.id).map((member) => described(member)),
      ...(item.file ? [`All of it: ${item.file}`] : []),
    ].join('\n')
  await item.stop?.()
  return `Stopped ${item.id}: ${item.title}.`
}
