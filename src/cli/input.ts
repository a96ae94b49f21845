/** Prompts from the command line and from standard input. */
import { UserError } from '../core/errors'
import { formatBytes, isBlank } from '../core/text'
import { readStdin } from '../host/stdio'
import { looksBinary, plainText } from '../host/text-file'
import type { PipedText } from '../runtime'
import type { Flags } from './flags'

const SILENT_STDIN_MS = 3000
const MAX_PIPED_BYTES = 10_000_000

/** Undefined if `patienceMs` passes before the first byte. */
export async function readPiped(patienceMs: number | undefined, remedy: string): Promise<string | undefined> {
  const stdin = readStdin()
  const silence = Promise.withResolvers<undefined>()
  const timer = patienceMs && setTimeout(silence.resolve, patienceMs)
  let next = await Promise.race([stdin.next(), silence.promise])
  clearTimeout(timer)
  if (!next) return undefined

  const chunks: Uint8Array[] = []
  for (let size = 0; !next.done; next = await stdin.next()) {
    chunks.push(next.value)
    size += next.value.length
    if (size > MAX_PIPED_BYTES)
      throw new UserError(`The piped input is over ${formatBytes(MAX_PIPED_BYTES)}. ${remedy}`)
  }
  const bytes = Buffer.concat(chunks)
  if (looksBinary(bytes)) throw new UserError(`The piped input is not text. ${remedy}`)
  return plainText(bytes)
}

export function missingPrompt(flags: Flags): UserError {
  const list = flags.allowedTools ?? flags.disallowedTools ?? flags.tools ?? flags.addDir
  const hint = list
    ? ' Put it first: an option that takes a list also takes the words after it.'
    : ' See latigo --help.'
  return new UserError(`There is no prompt. Give one, as in: latigo -p "Explain this project", or pipe it in.${hint}`)
}

/** The argument, then whatever is piped in. Undefined if there is neither. */
export async function readPrompt(
  argument: string,
  flags: Flags,
  warn: (message: string) => void,
): Promise<PipedText[] | undefined> {
  // Many callers leave a pipe open and never write to it. Without an argument, there is nothing to do but wait.
  const piped = await readPiped(
    isBlank(argument) || flags.waitForStdin ? undefined : SILENT_STDIN_MS,
    'Save it to a file, and name the file in the prompt.',
  )
  if (piped === undefined)
    warn(
      `Nothing arrived on stdin in ${SILENT_STDIN_MS / 1000} s, so the run starts without it. Pass --wait-for-stdin to wait, or redirect < /dev/null to skip the wait.`,
    )
  const text = [argument, piped ?? ''].filter((part) => !isBlank(part)).join('\n')
  return text ? [{ type: 'text', text, typed: argument }] : undefined
}
