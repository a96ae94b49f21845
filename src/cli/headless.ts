/** One headless run: prompts in, events out, and an exit code. */
import { UserError } from '../core/errors'
import { type Input, openSession, type Session } from '../runtime'
import type { Control } from './control'
import type { Flags } from './flags'
import { missingPrompt, readPrompt } from './input'
import { answerer, sessionOptions } from './options'
import { createPrinter, type Output } from './printer'

export interface Halt {
  code: number
  /** Whether nobody is left to read a result. */
  isSilent: boolean
}

/** `halted` resolves on a signal, or when standard output fails. */
export async function runHeadless(
  given: Flags,
  argument: string,
  output: Output,
  halted: Promise<Halt>,
  managedFolders: readonly string[],
): Promise<number> {
  if (given.resume === true)
    throw new UserError(
      '--resume needs an id or a name, since there is no terminal to pick one on. See: latigo sessions list',
    )
  // Bad flags are refused without waiting for a host.
  const [plain, asked] = [sessionOptions(given, managedFolders), answerer(given)]
  const isStreamed = given.inputFormat === 'stream-json'
  let control: Control | undefined
  if (isStreamed) {
    const opened = await Promise.race([(await import('./control')).openControl(given, output), halted])
    if ('code' in opened) return opened.code
    control = opened
  }
  const flags = control?.flags ?? given
  const options = {
    ...(control ? sessionOptions(flags, managedFolders) : plain),
    ...control?.options,
    isHeadless: true,
  }
  if (asked === 'stdio') options.ask = control?.ask
  else if (asked) {
    options.ask = (await import('./control/questions')).askTool(asked, () => session, output.warn)
    // The model has no business with the tool that judges it.
    options.disallowedTools = [...options.disallowedTools, asked]
  }
  const printer = createPrinter(flags, output)
  let session: Session | undefined
  let isSilenced = false
  let isHalted = false

  async function run(): Promise<number> {
    const needsPrompt = !isStreamed && !flags.initOnly
    const typed: Input | undefined = argument ? [{ type: 'text', text: argument }] : undefined
    const first = needsPrompt ? await readPrompt(argument, flags, output.warn) : typed
    const lacksPrompt = needsPrompt && !first
    // A session with a deferred call can go on without one.
    if (lacksPrompt && options.session.from === 'new') throw missingPrompt(flags)
    let hasBegun = false
    session = await openSession(options, (event) => {
      hasBegun ||= event.kind === 'turn_start'
      control?.observe(event)
      if (!isSilenced) printer.print(event)
      // A child's report may come in just behind the signal.
      if (isHalted && event.kind === 'turn_start') session?.interrupt()
    })
    printer.attach(session)
    await control?.attach(session, printer)
    await session.started
    // A hook's first message has a turn to itself. A host must be heard meanwhile, since that turn may ask it something.
    if (needsPrompt) await session.idle()
    // In text, that turn has an answer of its own.
    if (flags.outputFormat === 'text' && !isHalted && session.tasks().length === 0) printer.conclude(false)
    if (flags.initOnly || isHalted) return 0
    if (!first && !hasBegun && !session.resumeDeferred() && lacksPrompt) throw missingPrompt(flags)
    if (first) await session.prompt(first)
    const wasSound = control ? await control.serve() : await session.settled().then(() => true)
    if (!isHalted) printer.conclude(false)
    return printer.hasFailed() || !wasSound ? 1 : 0
  }

  async function halt({ code, isSilent }: Halt): Promise<number> {
    isSilenced = isSilent
    isHalted = true
    control?.close()
    session?.interrupt()
    await session?.idle()
    // Otherwise the result waits for what the children had done.
    if (!isSilent && session?.tasks().length === 0) printer.conclude(false)
    return code
  }

  try {
    const ending = await Promise.race([run(), halted])
    return typeof ending === 'number' ? ending : await halt(ending)
  } catch (error) {
    if (error instanceof UserError && error.topic) printer.refuse(error)
    control?.close(error)
    throw error
  } finally {
    const tasks = session?.tasks() ?? []
    await session?.end('other')
    if (!isSilenced) {
      printer.conclude(isHalted && tasks.length > 0)
      for (const { id, description } of tasks)
        output.warn(`Background task ${id} (${description}) was still running, and was stopped.`)
    }
    for (const { id, description } of session?.close() ?? [])
      if (!isSilenced) output.warn(`Background job ${id} (${description}) was still running, and was stopped.`)
  }
}
