/** What a command finds on its standard input, which matters when the command is a shell. */
import type { Command } from 'unbash'
import { type Arg, expand, isStream, type Known, literal } from './words'

/** The text, if the command line gives it; `file` if a file does; undefined if it cannot be known. */
export type Input = Arg | 'file' | undefined

export function inputOf({ redirects }: Command, known: Known): Input {
  const last = redirects.findLast(({ operator, descriptor }) => operator.startsWith('<') && !descriptor)
  if (!last || redirects.some(({ descriptor }) => descriptor?.type === 'FileDescriptor' && descriptor.value === 0))
    return undefined
  if (last.type === 'HereDoc')
    return last.operator === '<<' && (last.delimiter?.quoted || !/[$`\\]/.test(last.body.text))
      ? literal(last.body.text)
      : undefined
  const [target] = last.target ? expand(last.target, known) : []
  if (!target || target.open || target.glob) return undefined
  if (last.type === 'HereString') return last.target?.text.includes('{') ? undefined : target
  return last.operator === '<' && !isStream(target) ? 'file' : undefined
}
