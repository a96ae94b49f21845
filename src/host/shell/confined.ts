/** How a command runs inside a sandbox, and still ends as it would outside one. */
import { setTimeout as sleep } from 'node:timers/promises'
import { quote } from './dialects'

/** How long a sandbox may take to close before its command counts as having left something running. */
const CLOSING_MS = 700
const TAIL_BYTES = 16_000

export interface Confinement {
  /** A folder that the command may write. */
  temp: string
  /** `ownFolder` holds what later commands source, so it must be readable and never writable. */
  wrap(script: string, place: { cwd: string; ownFolder: string }): Promise<Wrapped>
}

export interface Wrapped {
  argv: string[]
  /** For when the last process in it has ended. */
  release(): Promise<unknown>
  /** What was refused, as a note for the model. */
  explain(output: string): Promise<string>
}

/**
 * A sandbox ends with its first process, and would take `server &` along. So the exit code leaves on descriptor 3,
 * and that process stays until everything that inherited descriptor 8 has ended.
 */
export const lingering = (argv: string[]): string =>
  `exec 4>&1; { ${argv.map(quote).join(' ')} 8>&1 >&4 3>&- 4>&-; echo $? >&3; } | read -r _; exit 0`

/** The shell's exit code, or else that of the sandbox, which then failed or was stopped. */
export async function exitCode(status: AsyncIterable<Uint8Array>, closed: Promise<number>): Promise<number> {
  for await (const chunk of status) {
    await Promise.race([closed, sleep(CLOSING_MS)])
    return Number.parseInt(Buffer.from(chunk).toString(), 10)
  }
  return closed
}

/** The note goes into the output, so that a background job's file has it too. */
export async function* explained(
  output: AsyncIterable<Uint8Array>,
  { explain }: Wrapped,
  closed: Promise<unknown>,
): AsyncGenerator<Uint8Array> {
  let tail = Buffer.alloc(0)
  for await (const chunk of output) {
    tail = Buffer.concat([tail, chunk.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES)
    yield chunk
  }
  await closed
  const text = tail.toString()
  const note = await explain(text)
  if (note) yield Buffer.from(`${/[^\n]$/.test(text) ? '\n' : ''}${note}\n`)
}
