/** What well-known programs do with their arguments. Any doubt leaves a command unknown, which is always safe. */
import { gitUse } from './git'
import { type Grammar, has, parseOptions } from './options'
import { type Arg, literal, programOf } from './words'

export interface Touch {
  /** `list` learns only names and sizes. */
  kind: 'read' | 'list' | 'write'
  arg: Arg
  /** It reaches all that is below a folder too. */
  isDeep?: boolean
  /** The word may not be a path at all, so it counts only if something is there. */
  isGuess?: boolean
}

export interface Use {
  /** `reads` and `edits` promise that `touches` is everything that it does. */
  nature: 'reads' | 'edits' | 'unknown'
  touches: Touch[]
  /** For git: the folder whose repository it will open. */
  repository?: Arg
}

type Reader = (args: Arg[]) => Use | undefined

const isOption = (arg: Arg) => arg.value.startsWith('-') && arg.value !== '-'
const operandsOf = (args: Arg[]) => {
  const end = args.findIndex((arg) => arg.value === '--')
  return args.filter((arg, index) => (end >= 0 && index > end) || !isOption(arg))
}

/** A path can also ride on an option or a key: `--file=x`, `-fx`, `if=x`, `@x`, `HEAD:x`. */
function guessesIn(arg: Arg): Arg[] {
  const { value } = arg
  if (arg.open || value.length > 300 || value.includes('\n')) return []
  const cluster = /^-(\w{1,8})/.exec(value)?.[1] ?? ''
  const tails = [...[...cluster].map((_, index) => value.slice(index + 2)), /^[^/]*?[=:@]@?(.+)/.exec(value)?.[1]]
  return [arg, ...tails.filter((tail) => !!tail).map((tail) => literal(tail ?? ''))]
}

export const guessedReads = (args: Arg[], isDeep = false): Touch[] =>
  args.flatMap(guessesIn).map((arg) => ({ kind: 'read', arg, isGuess: true, isDeep }))

const touch = (kind: Touch['kind'], args: Arg[], isDeep = false): Touch[] => args.map((arg) => ({ kind, arg, isDeep }))

/** A wildcard at the start could match a file that is named like an option. */
const mayBe = (unsafe: RegExp | undefined, args: Arg[]) =>
  !!unsafe && args.some((arg) => unsafe.test(arg.value) || (arg.glob && /^[-*?[]/.test(arg.value)))

const FROM_A_LIST = /^--fi/

const noFiles =
  (unsafe?: RegExp): Reader =>
  (args) =>
    mayBe(unsafe, args) ? undefined : { nature: 'reads', touches: [] }

const files =
  (kind: 'read' | 'list', unsafe?: RegExp, deep?: RegExp): Reader =>
  (args) => {
    if (mayBe(unsafe, args) || args.some((arg) => FROM_A_LIST.test(arg.value))) return undefined
    const isDeep = mayBe(deep, args)
    const operands = operandsOf(args)
    return {
      nature: 'reads',
      touches: [
        ...touch(kind, operands.length > 0 || kind === 'read' ? operands : [literal('.')], isDeep),
        ...guessedReads(args.filter(isOption), isDeep),
      ],
    }
  }

/** The first operand is a pattern or a program, unless an option supplies that. */
const search =
  (unsafe: RegExp, deep: RegExp | undefined): Reader =>
  (args) => {
    if (
      mayBe(
        unsafe,
        args.filter((arg) => !arg.glob || deep?.test('')),
      )
    )
      return undefined
    const pattern = args.some(({ value }) => /^-\w*[ef]|^--(f|reg)/.test(value)) ? undefined : operandsOf(args)[0]
    const isDeep = args.some(({ value }) => deep?.test(value))
    const rest = args.filter((arg) => arg !== pattern || arg.glob)
    // An option's value can pass for a path, so the working directory is searched unless one plainly ends the line.
    const [beforeLast, last] = args.slice(-2)
    const namesPath =
      pattern &&
      last &&
      beforeLast &&
      last !== pattern &&
      !isOption(last) &&
      !isOption(beforeLast) &&
      !isOption(args[args.indexOf(pattern) - 1] ?? pattern)
    return {
      nature: 'reads',
      touches: [...guessedReads(rest, isDeep), ...(isDeep && !namesPath ? touch('read', [literal('.')], true) : [])],
    }
  }

const ADDRESS = String.raw`(?:\d+|\$|/[^/\\[\n]*(?:\\[^\n][^/\\[\n]*)*/)`
const FIELD = String.raw`(?:(?!\k<d>)[^\\[\n]|\\[^\n]|\[(?:(?!\k<d>)[^\]\n[])+\])*`
/** Printing, deleting and substituting. Sed's other commands can read, write and run things. */
const PLAIN_SED = new RegExp(
  String.raw`^(?:\s*(?:${ADDRESS}(?:,(?:\+\d+|${ADDRESS}))?)?!?(?:[pdq=]|s(?<d>[/|#,])${FIELD}\k<d>(?:(?!\k<d>)[^\\\n]|\\[^\n])*\k<d>[gpI\d]*)\s*(?:;|$))+$`,
)

const sed: Reader = (args) => {
  // macOS wants `-i ''`.
  const words = args.filter((arg, index) => !(arg.value === '' && !arg.open && args[index - 1]?.value === '-i'))
  const inPlace = words.some(({ value }) => /^(-[nErsz]*i|--i)/.test(value))
  const parsed = words.some(({ value }) => /^-[nErsz]*i./.test(value))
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

const find: Reader = (args) => {
  const end = args.findIndex(({ value }) => /^[-(!]/.test(value))
  const starts = end === 0 || args.length === 0 ? [literal('.')] : args.slice(0, end < 0 ? undefined : end)
  if (args.some(({ value }) => value === '-delete'))
    return { nature: 'unknown', touches: starts.map((arg) => ({ kind: 'list', arg })) }
  return mayBe(/^-(fprint|fls|files0|follow|[HLPDOEXdfsx]\d*$|-)/, args)
    ? undefined
    : { nature: 'reads', touches: touch('list', starts) }
}

/** With an option outside `grammar` it still writes its operands, but may do more. */
const writes =
  (grammar: Grammar | undefined, touches: (operands: Arg[], args: Arg[]) => Touch[]): Reader =>
  (args) => {
    const parsed = grammar && parseOptions(args, grammar)
    return { nature: parsed ? 'edits' : 'unknown', touches: touches(parsed?.operands ?? operandsOf(args), args) }
  }

const writesAll = (grammar?: Grammar, isDeep = false) => writes(grammar, (operands) => touch('write', operands, isDeep))

/** The last operand is the target, or the folder that each source lands in under its own name. */
const copies = (sourceKind: Touch['kind'], grammar?: Grammar) =>
  writes(grammar, (operands, args) => {
    if (args.some(({ value }) => /^-\w*t|^--t/.test(value))) return [...touch('write', operands), ...guessedReads(args)]
    const [sources, target] = [operands.slice(0, -1), operands.at(-1)]
    const inside = (source: Arg, folder: Arg): Arg => {
      const name = source.value.replace(/\/+$/, '').split('/').at(-1)
      return { ...literal(`${folder.value}/${name}`), ...((source.open || folder.open) && { open: 'one' }) }
    }
    return target
      ? [
          ...touch(sourceKind, sources, true),
          ...touch('write', [target, ...sources.map((source) => inside(source, target))]),
        ]
      : []
  })

const each = (names: string, reader: Reader) => names.split(' ').map((name) => [name, reader] as const)

const PROGRAMS = new Map<string, Reader>([
  ...each(': true false echo pwd whoami id uname nproc basename dirname seq sleep which type tr exit', noFiles()),
  ['command', (args) => (/^-[vV]$/.test(args[0]?.value ?? '') ? { nature: 'reads', touches: [] } : undefined)],
  [
    'set',
    (args) =>
      args.length > 0 && args.every(({ value }) => /^([-+][euxo]+|pipefail|errexit|nounset)$/.test(value))
        ? { nature: 'reads', touches: [] }
        : undefined,
  ],
  [
    'printf',
    (args) =>
      /^-|%[^a-zA-Z%]*n/.test(args[0]?.value ?? '') || args[0]?.glob ? undefined : { nature: 'reads', touches: [] },
  ],
  ['date', noFiles(/^(?!\+|-u$|-I|-R$|--(utc|iso|rfc))/)],
  ...each('test [', noFiles(/^-[vRt]$/)),
  ...each('cat head tail wc nl tac rev cmp comm cut paste column od md5sum sha1sum sha256sum shasum', files('read')),
  ...each('ls stat du df realpath readlink', files('list')),
  ['diff', (args) => files('read', undefined, /^/)(args)],
  ['file', files('read', /^-\w*[Cfmz]|^--[cmu]/i)],
  ['sort', files('read', /^-\w*[oT]|^--(o|co|t)/)],
  ['tree', files('list', /^-\w*[oRlH]|^--[fhi]/)],
  ['uniq', (args) => (operandsOf(args).length > 1 || args.some((arg) => arg.glob) ? undefined : files('read')(args))],
  ...each('grep egrep fgrep', search(/^-\w*[RS]|^--der/, /^-\w*[rd]|^--(rec|di)/)),
  ['rg', search(/^-\w*[Lz]|^--(pre|hostname-bin|search-zip|follow)/, /^/)],
  ['jq', search(/\benv\b|\$ENV|\b(import|include)\b|^-\w*[fL]|^--from/, undefined)],
  ['sed', sed],
  ['find', find],
  ['git', gitUse],

  ['mkdir', writesAll({ short: 'pv', long: 'parents verbose' })],
  ['touch', writesAll({ short: 'acm' })],
  ['rmdir', writesAll({ short: 'v' })],
  ['rm', writesAll({ short: 'rRfvd', long: 'recursive force verbose' }, true)],
  ['tee', writesAll({ short: 'a', long: 'append' })],
  ['cp', copies('read', { short: 'rRafnpv', long: 'recursive force' })],
  ['mv', copies('write', { short: 'fnv', long: 'force' })],
  ...each('ln install rsync', copies('read')),
  ...each('truncate unlink shred', writesAll()),
  ...each(
    'chmod chown chgrp',
    writes(undefined, (operands) => operands.map((arg) => ({ kind: 'write', arg, isGuess: true }))),
  ),
  [
    'dd',
    writes(undefined, (operands) => [
      ...guessedReads(operands),
      ...touch(
        'write',
        operands.filter(({ value }) => value.startsWith('of=')).map((arg) => ({ ...arg, value: arg.value.slice(3) })),
      ),
    ]),
  ],
])

/** Left out are tools that a project's own files can redirect, such as cargo, go and yarn. */
const TELLS_VERSION = /^(node|npm|bun|python3?|pip3?|ruby|java|gcc|clang|make|cmake|bash|zsh)$/

export function useOf([name, ...args]: [Arg, ...Arg[]]): Use {
  const program = programOf(name)
  const isVersion = TELLS_VERSION.test(program) && args.length === 1 && args[0]?.value === '--version'
  const use = isVersion ? { nature: 'reads' as const, touches: [] } : PROGRAMS.get(program)?.(args)
  if (!use) return { nature: 'unknown', touches: guessedReads(args) }
  // `./ls` is whatever the repository put there, and an open argument can be any option.
  const isCertain = name.value === program && args.every((arg) => !arg.open)
  return isCertain ? use : { ...use, nature: 'unknown' }
}
