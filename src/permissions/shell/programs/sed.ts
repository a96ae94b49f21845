/** Sed is a language, so only scripts in a small part of it count as reading or editing. */
import { has, parseOptions } from '../options'
import { type Describe, operandsOf, touch } from './use'

/** Seds disagree on whether a delimiter within brackets ends the expression, so none may be there. */
const expression = (delimiter: string) =>
  String.raw`(?:(?!${delimiter})[^\\[\n]|\\[^\n]|\[(?!\^?\])(?:(?!${delimiter})[^\]\n[\\])+\])*`
const ADDRESS = String.raw`(?:\d+|\$|/${expression('/')}/)`
const RANGE = String.raw`${ADDRESS}(?:,(?:\+\d+|${ADDRESS}))?`
const REPLACEMENT = String.raw`(?:(?!\k<d>)[^\\\n]|\\[^\n])*`
const SUBSTITUTION = String.raw`s(?<d>[/|#,])${expression(String.raw`\k<d>`)}\k<d>${REPLACEMENT}\k<d>[gpI\d]*`
/** Printing, deleting and substituting. The other commands can read, write and run things. */
const PLAIN_SED = new RegExp(String.raw`^(?:\s*(?:${RANGE})?!?(?:[pdq=]|${SUBSTITUTION})\s*(?:;|$))+$`)

export const sed: Describe = (args) => {
  // macOS wants `-i ''`.
  const words = args.filter((arg, index) => !(arg.value === '' && !arg.open && args[index - 1]?.value === '-i'))
  const inPlace = words.some(({ value }) => /^(-[nErsz]*i|--i)/.test(value))
  const parsed = words.some(({ value }) => /^(-[nErsz]*i.|--in-place=)/.test(value))
    ? undefined
    : parseOptions(words, { short: 'nErszie:', long: 'quiet regexp-extended in-place' })
  const given = parsed?.options.flatMap(([, script]) => script ?? []) ?? []
  const scripts = parsed && has(parsed, 'e') ? given : [...given, ...(parsed?.operands.splice(0, 1) ?? [])]
  if (parsed && scripts.every(({ value, glob }) => !glob && value.length < 1000 && PLAIN_SED.test(value)))
    return { nature: inPlace ? 'edits' : 'reads', touches: touch(inPlace ? 'write' : 'read', parsed.operands) }
  return inPlace
    ? { nature: 'unknown', touches: operandsOf(words).map((arg) => ({ kind: 'write', arg, isGuess: true })) }
    : undefined
}
