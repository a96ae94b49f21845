/** The built-in model: a GGUF file, run by llama.cpp in a process of its own. */
import { newCallId, type ReplyPart, text } from '../../core/content'
import { codeOf, messageOf } from '../../core/errors'
import type { Delta, Provider } from '../../core/model'
import type { Connection } from '../endpoint'
import { isWorthKeeping, toolCall } from '../parts'
import { USUAL_WINDOW } from './choice'
import { engineFor } from './engine'
import { type Prepared, prepare } from './prepare'
import { fullDisk, Problem } from './problem'
import { requestEncoder } from './request'
import type { Part } from './wire'

export { requestEncoder }

function problemOf(error: unknown, { home }: Connection): Problem {
  if (error instanceof Problem) return error
  if (codeOf(error) === 'ENOSPC' || codeOf(error) === 'EDQUOT') return fullDisk(home)
  return new Problem(
    `The built-in model could not be set up: ${messageOf(error)}. Check that ${home} can be written to.`,
  )
}

const deltaOf = (part: Part, index: number, id: string): Delta => ({
  kind: 'delta',
  index,
  ...(part.type === 'call' ? { ...part, id } : part),
})

function replyPart(part: Part, id: string): ReplyPart {
  if (part.type === 'call') return toolCall(id, part.name, part.text)
  return part.type === 'text' ? text(part.text) : { type: 'thinking', text: part.text }
}

export function connect(connection: Connection): Provider {
  const encode = requestEncoder(connection)
  const window = connection.model.window ?? USUAL_WINDOW
  let prepared: Prepared | undefined

  return async function* stream(prompt, signal) {
    const ids: string[] = []
    function idAt(index: number): string {
      ids[index] ??= newCallId()
      return ids[index]
    }
    try {
      prepared ??= yield* prepare(connection, signal)
      signal.throwIfAborted()
      const { runtime, file } = prepared
      for await (const report of engineFor(runtime, connection).ask({ file, window }, encode(prompt), signal)) {
        if (report.kind === 'waiting') yield report
        else if (report.kind === 'more') yield deltaOf(report.part, report.index, idAt(report.index))
        else if (report.kind === 'failure') {
          // The user may be told to delete something, which the next try then has to fetch.
          prepared = undefined
          return report
        } else {
          const parts = report.parts.map((part, index) => replyPart(part, idAt(index))).filter(isWorthKeeping)
          return { kind: 'reply', parts, stop: report.isCut ? 'output_cap' : 'end', usage: report.usage }
        }
      }
      throw new Error('its process sent no answer')
    } catch (error) {
      const { type, message } = signal.aborted ? new Problem('Interrupted.') : problemOf(error, connection)
      return { kind: 'failure', type, message }
    }
  }
}
