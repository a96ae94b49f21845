/** One headless run: prompts in, events out, and an exit code. */
import { UserError } from '../core/errors'
import { type Input, openSession, type Session } from '../runtime'
import { type Control, openControl } from './control'
import type { Flags } from './flags'
import { type Message, missingPrompt, readMessages, readPrompt } from './input'
import { hostAnswers, sessionOptions } from './options'
import { createPrinter, type Output } from './printer'

export interface Halt {
  code: number
  /** Whether nobody is left to read a result. */
  isSilent: boolean
}

async function feed(
  session: Session,
  control: Control,
  first: Input | undefined,
  more: AsyncIterable<Message> | [],
  isHalted: () => boolean,
): Promise<void> {
  try {
    if (first) await session.prompt(first)
    for await (const message of more) {
      if (isHalted()) break
      if ('control' in message) control.receive(message.control, session)
      else await session.prompt(message.input, message)
    }
  } finally {
    control.close()
    // Work that was accepted is finished, even if a later line was bad.
    await session.settled()
  }
}

/** `halted` resolves on a signal, or when standard output fails. */
export async function runHeadless(
  flags: Flags,
  argument: string,
  output: Output,
  halted: Promise<Halt>,
  managedFolders: readonly string[],
): Promise<number> {
  if (flags.resume === true)
    throw new UserError(
      '--resume needs an id or a name, since there is no terminal to pick one on. See: latigo sessions list',
    )
  const control = openControl(output)
  const options = {
    ...sessionOptions(flags, managedFolders),
    isHeadless: true,
    ask: hostAnswers(flags, output.warn) ? control.ask : undefined,
  }
  const printer = createPrinter(flags, output)
  const isStreamed = flags.inputFormat === 'stream-json'
  let session: Session | undefined
  let isSilenced = false
  let isHalted = false

  async function run(): Promise<number> {
    const first: Input | undefined =
      isStreamed || flags.initOnly
        ? argument
          ? [{ type: 'text', text: argument }]
          : undefined
        : await readPrompt(argument, flags, output.warn)
    const lacksPrompt = !first && !isStreamed && !flags.initOnly
    // A session with a deferred call can go on without one.
    if (lacksPrompt && options.session.from === 'new') throw missingPrompt(flags)
    let hasBegun = false
    session = await openSession(options, (event) => {
      hasBegun ||= event.kind === 'turn_start'
      if (!isSilenced) printer.print(event)
      // A child's report may come in just behind the signal.
      if (isHalted && event.kind === 'turn_start') session?.interrupt()
    })
    printer.attach(session)
    await session.started
    // A hook's first message has a turn to itself. A host must be heard meanwhile, since that turn may ask it something.
    if (!isStreamed && !flags.initOnly) await session.idle()
    // In text, that turn has an answer of its own.
    if (flags.outputFormat === 'text' && !isHalted && session.tasks().length === 0) printer.conclude(false)
    if (flags.initOnly || isHalted) return 0
    if (!first && !hasBegun && !session.resumeDeferred() && lacksPrompt) throw missingPrompt(flags)
    await feed(session, control, first, isStreamed ? readMessages() : [], () => isHalted)
    if (!isHalted) printer.conclude(false)
    return printer.hasFailed() ? 1 : 0
  }

  async function halt({ code, isSilent }: Halt): Promise<number> {
    isSilenced = isSilent
    isHalted = true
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
