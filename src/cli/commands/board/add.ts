import type { NewTask } from '../../../core/board'
import { newTaskId } from '../../../core/board-tasks'
import { UserError } from '../../../core/errors'
import { count, isBlank, oneLine } from '../../../core/text'
import { hasUncommitted } from '../../../host/git'
import { readUserFile } from '../../../runtime'
import { readPiped } from '../../input'
import type { Desk } from './desk'
import { type Draft, LineError, namesIn } from './draft'
import { byName, refuseCycles } from './graph'
import { draftsInJsonLines } from './json-lines'
import { draftsInMarkdown } from './markdown'

interface Flags extends Pick<Draft, 'check' | 'after' | 'priority' | 'budget'> {
  file?: string
}

type Wanted = Omit<NewTask, 'base' | 'origin'>

/** What the flags give to every task. */
type Defaults = Omit<Wanted, 'id' | 'prompt'> & { after: string[] }

async function draftsIn(file: string): Promise<Draft[]> {
  const text =
    file === '-' ? await readPiped(undefined, 'Pipe in a shorter list, as UTF-8.') : readUserFile(file, 'the tasks in')
  const lines = (text ?? '').split(/[\r\n]/)
  const isJson = /\.(jsonl?|ndjson)$/i.test(file) || /^\s*[{[]/.test(text ?? '')
  return isJson ? draftsInJsonLines(lines) : draftsInMarkdown(lines)
}

async function tasksOf({ board }: Desk, drafts: Draft[], defaults: Defaults): Promise<Wanted[]> {
  const named = byName(drafts)
  refuseCycles(named)
  const ids = new Map(drafts.filter(({ isDone }) => !isDone).map((draft) => [draft, newTaskId()]))

  async function idOf(name: string, line: number): Promise<string | undefined> {
    const inFile = named.get(name)
    if (inFile) return ids.get(inFile)
    // Only a whole id, or a slip such as "2" would name some other task.
    const onBoard = /^[\da-f]{8}$/.test(name) && (await board.get(name))
    if (onBoard) return onBoard.id
    throw new LineError(line, `it comes after "${oneLine(name, 40)}", which is no id in the file or on the board.`)
  }

  const tasks: Wanted[] = []
  for (const [{ line, task, check, after = [], priority, budget }, id] of ids) {
    const own = await Promise.all(after.map((name) => idOf(name, line)))
    tasks.push({
      id,
      prompt: task.trim(),
      check: check ?? defaults.check,
      after: [...new Set([...defaults.after, ...own.filter((each) => each !== undefined)])],
      priority: priority ?? defaults.priority,
      budgetUsd: budget ?? defaults.budgetUsd,
    })
  }
  return tasks
}

async function fromFile(desk: Desk, file: string, defaults: Defaults): Promise<Wanted[]> {
  const source = file === '-' ? 'Standard input' : file
  try {
    const drafts = await draftsIn(file)
    const tasks = await tasksOf(desk, drafts, defaults)
    if (tasks.length === 0) throw new UserError(`${source} has no tasks to do.`)
    if (tasks.length < drafts.length) desk.warn(`Left out ${count(drafts.length - tasks.length, 'ticked item')}.`)
    return tasks
  } catch (error) {
    throw error instanceof LineError ? new UserError(`${source}, ${error.message} Nothing was added.`) : error
  }
}

export async function add(desk: Desk, task: string | undefined, flags: Flags): Promise<void> {
  const file = flags.file ?? (task === '-' ? task : undefined)
  if (flags.file !== undefined && task !== undefined) throw new UserError('Give a task or --file, and not both.')
  if (file === undefined && isBlank(task ?? ''))
    throw new UserError('There is no task. Give one, as in: latigo board add "Fix the build", or a list with --file.')
  const { repo, head } = await desk.repository()
  // An empty value is most often a variable that a failed command left unset, so it is looked up and refused.
  const names = flags.after?.flatMap((value) => (isBlank(value) ? value : namesIn(value))) ?? []
  const after = [...new Set((await Promise.all(names.map(desk.task))).map(({ id }) => id))]
  const defaults = { check: flags.check, after, priority: flags.priority, budgetUsd: flags.budget }
  const tasks =
    file === undefined ? [{ ...defaults, id: newTaskId(), prompt: task ?? '' }] : await fromFile(desk, file, defaults)
  const base = await head()
  await desk.board.add(
    repo,
    tasks.map((each) => ({ ...each, base, origin: 'owner' })),
  )
  desk.out(tasks.map(({ id }) => `${id}\n`).join(''))
  if (await hasUncommitted(process.cwd(), process.env))
    desk.warn(`Your uncommitted changes are left out: tasks start from the commit ${base.slice(0, 8)}.`)
}
