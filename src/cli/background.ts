/** `--bg`, in both of its processes: the one that the user started, and the one that stays. */
import { messageOf, UserError } from '../core/errors'
import { detachedRole, startDetached } from '../host/background/detach'
import { isErrorTerminal } from '../host/stdio'
import type { Input } from '../runtime'
import type { News } from '../tui/background'
import type { Flags } from './flags'
import type { Halt } from './headless'
import { readPrompt } from './input'
import { sessionOptions } from './options'
import type { Output } from './printer'

interface Launch {
  args: string[]
  flags: Flags
  words: string[]
  output: Output
  halted: Promise<Halt>
  managedFolders: readonly string[]
}

function refuseMisfits(flags: Flags): void {
  const misfits = [
    [flags.outputFormat !== 'text', '--output-format', 'latigo agents --json and latigo logs report on the run'],
    [flags.inputFormat !== 'text', '--input-format', 'latigo attach sends further prompts'],
    [flags.jsonSchema, '--json-schema', 'nothing would print the answer, so use -p'],
    [flags.permissionPromptTool, '--permission-prompt-tool', 'questions wait for latigo attach'],
    [
      flags.permissionPrompts === 'none',
      '--permission-prompts none',
      'to deny what would ask, use --permission-mode dontAsk',
    ],
    [!flags.sessionPersistence, '--no-session-persistence', 'the log is all that a finished run leaves'],
    [flags.initOnly, '--init-only', 'there would be nothing to run'],
    [flags.resume === true, 'a bare --resume', 'give it an id or a name from latigo sessions list'],
  ] as const
  for (const [isUsed, flag, advice] of misfits)
    if (isUsed) throw new UserError(`--bg does not go with ${flag}: ${advice}.`)
}

async function launch({ args, flags, words, output, halted }: Launch): Promise<number> {
  const pipe = args.find((word) => /^(--[\w-]+=)?\/(dev\/stdin|(dev|proc\/self)\/fd\/\d+)$/.test(word))
  if (pipe) throw new UserError(`--bg does not go with ${pipe}: the run's process does not inherit it, so use a file.`)
  const input = await readPrompt(words.join(' '), flags, output.warn)
  if (!input)
    throw new UserError('There is no prompt. Give one first, as in: latigo --bg "Fix the tests", or pipe it in.')
  const child = startDetached<News>(args, process.env, input)
  let hasStarted = false
  void halted.then(() => hasStarted || child.kill())
  for await (const news of child.news) {
    if ('error' in news) {
      // So that its session is free for the next try.
      await child.ending()
      throw new UserError(news.error)
    }
    if ('warning' in news) output.warn(news.warning)
    else if ('waiting' in news) output.wait(news.waiting)
    else {
      hasStarted = true
      output.out(`${news.started}\n`)
      if (isErrorTerminal())
        output.warn(`Running in the background. To watch or answer it: latigo attach ${news.started}`)
      return 0
    }
  }
  throw new UserError(`The background process ended as it started, with ${await child.ending()}. Try without --bg.`)
}

export async function runBackground(request: Launch): Promise<number> {
  const role = await detachedRole<Input, News>()
  refuseMisfits(request.flags)
  if (!role) return Promise.race([launch(request), request.halted.then(({ code }) => code)])
  try {
    const options = sessionOptions(request.flags, request.managedFolders)
    await (await import('../tui/background')).runInBackground(options, role.input, role.tell)
    return 0
  } catch (error) {
    role.tell({ error: error instanceof UserError ? error.message : `Could not run: ${messageOf(error)}` })
    return 1
  }
}
