/** `latigo board`: its grammar. What each command does is loaded when it runs. */
import { Argument, type Command, InvalidArgumentError, Option } from 'commander'
import { TASK_STATES } from '../../../core/board'
import { command, positive, repeated, wholePositive } from '../../values'
import { jsonOption } from '../format'
import type { Context } from '../index'
import type { Desk } from './desk'
import { priority } from './draft'

const ID = "the task's id, or the start of it"

function verdict(word: string): string {
  if (/^(allow|yes|y)$/i.test(word)) return 'allow'
  if (/^(deny|no|n)$/i.test(word)) return 'deny'
  throw new InvalidArgumentError('It must be allow or deny (or yes or no).')
}

export function addBoard(program: Command, context: Context): void {
  const board = program.command('board').description('queue tasks for workers, and follow them')
  const load = () => import('./actions')
  async function act(action: (actions: Awaited<ReturnType<typeof load>>, desk: Desk) => Promise<void>): Promise<void> {
    const actions = await load()
    await using desk = await actions.openDesk(context)
    await action(actions, desk)
  }

  board
    .command('add')
    .description("queue a task from this repository's HEAD, and print its id")
    .argument('[task]', 'in quotes: what is to be done')
    .option('--check <command>', 'it is done only when this passes', command)
    .option('--after <id>', "start from this task's result, once it is done; may be repeated", repeated)
    .option('--priority <number>', 'the highest goes first (default: 0)', priority)
    .option('--budget <dollars>', 'the most that all its attempts may spend', positive)
    .option('-f, --file <file>', 'add each task of a Markdown list or JSON Lines; - is standard input')
    .action((task, flags) => act(({ add }, desk) => add(desk, task, flags)))
  board
    .command('list')
    .description("list this repository's tasks, by state")
    .addOption(new Option('--state <states...>', 'only these').choices(TASK_STATES))
    .addOption(jsonOption())
    .action((flags) => act(({ list }, desk) => list(desk, flags)))
  board
    .command('show')
    .description('show a task, with its result or its question')
    .argument('<id>', ID)
    .addOption(new Option('--json', 'print it as JSON').conflicts('diff'))
    .option('--diff', 'print only its patch')
    .action((id, flags) => act(({ show }, desk) => show(desk, id, flags)))
  board
    .command('logs')
    .description("read a task's transcript, even while it runs")
    .argument('<id>', ID)
    .option('--attempt <number>', 'which one (default: the latest)', wholePositive)
    .option('--child <agent>', 'read one of its agents, by id or name')
    .action((id, flags) => act(({ logs }, desk) => logs(desk, id, flags)))
  board
    .command('cancel')
    .description('stop a task, and keep its branch')
    .argument('<id>', ID)
    .action((id) => act(({ cancel }, desk) => cancel(desk, id)))
  board
    .command('retry')
    .description('queue a failed or cancelled task again')
    .argument('<id>', ID)
    .option('--budget <dollars>', 'a new budget, which what it has spent counts against', positive)
    .action((id, flags) => act(({ retry }, desk) => retry(desk, id, flags)))
  board
    .command('answer')
    .description("answer a waiting task's question")
    .argument('<id>', ID)
    .addArgument(new Argument('<verdict>', 'or yes or no').choices(['allow', 'deny']).argParser(verdict))
    .argument('[words...]', 'for the agent')
    .option('--question <id>', 'only if this is still the question, as show names it')
    .action((id, given, words, flags) => act(({ answer }, desk) => answer(desk, id, given, words.join(' '), flags)))
  board
    .command('watch')
    .description('follow the board as it changes')
    .option('--until-idle', 'end when no task is ready or running')
    .action((flags) => act(({ watch }, desk) => watch(desk, flags)))
}
