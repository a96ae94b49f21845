/** Tells a command's options from its operands. */
import type { Arg } from './words'

/** A program's options as getopt would be told them: `vs:` for `-v` and `-s VALUE`; `verbose signal=` for long ones. */
export interface Grammar {
  short?: string
  long?: string
  /** No option makes the program run anything or write elsewhere, so `*.ts` may be taken for an operand. */
  takesWildcards?: boolean
}

export interface Parsed {
  /** By name, without dashes. */
  options: [name: string, value: Arg | undefined][]
  operands: Arg[]
}

/**
 * Undefined for an option that the grammar lacks, or a word that could turn out to be one: nobody can then say
 * which words are operands. With `stopEarly`, options end at the first operand, as they do for a wrapper.
 */
export function parseOptions(
  args: readonly Arg[],
  { short = '', long = '', takesWildcards }: Grammar,
  stopEarly = false,
): Parsed | undefined {
  const rest = args.toReversed()
  const { options, operands }: Parsed = { options: [], operands: [] }
  const attached = (arg: Arg, value: string): Arg => ({
    source: arg.source,
    value,
    ...(arg.open && { open: arg.open }),
  })
  for (let arg = rest.pop(); arg; arg = rest.pop()) {
    const { value } = arg
    const isOperand = !value.startsWith('-') || value === '-'
    const staysInPlace = takesWildcards && (isOperand || /^--[\w-]+=/.test(value))
    const isUncertain = arg.open || (arg.glob && !staysInPlace)
    if (isUncertain && (!isOperand || /^(-|[*?[]|$)/.test(value))) return undefined
    if (isOperand) operands.push(arg)
    if (value === '--' || (isOperand && stopEarly)) break
    if (isOperand) continue

    if (value.startsWith('--')) {
      const longNames = long.split(/\s+/)
      const [, name = '', given] = /^--([^=]*)(?:=(.*))?$/s.exec(value) ?? []
      if (longNames.includes(`${name}=`)) options.push([name, given === undefined ? rest.pop() : attached(arg, given)])
      else if (longNames.includes(name)) options.push([name, given === undefined ? undefined : attached(arg, given)])
      else return undefined
      continue
    }
    for (const [index, letter] of [...value].entries()) {
      if (index === 0) continue
      if (letter === ':' || !short.includes(letter)) return undefined
      const takesValue = short.includes(`${letter}:`)
      const remainder = value.slice(index + 1)
      options.push([letter, takesValue ? (remainder ? attached(arg, remainder) : rest.pop()) : undefined])
      if (takesValue) break
    }
  }
  if (options.some(([, value]) => value?.open === 'many' || value?.glob)) return undefined
  return { options, operands: [...operands, ...rest.reverse()] }
}

export const has = ({ options }: Parsed, ...names: string[]): boolean => options.some(([name]) => names.includes(name))

export const valuesOf = ({ options }: Parsed, ...names: string[]): Arg[] =>
  options.flatMap(([name, value]) => (value && names.includes(name) ? value : []))
