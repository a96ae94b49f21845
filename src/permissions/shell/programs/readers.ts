/**
 * Programs that only read. Each lists the options that it may be given, so one that writes, runs a program or takes
 * its paths from elsewhere is excluded by being left out. Where GNU and BSD disagree on whether an option takes a
 * value, it is listed without one, and the value is judged as a path.
 */
import { type Grammar, has, parseOptions } from '../options'
import { type Arg, literal } from '../words'
import { type Describe, each, guessedReads, reads, touch } from './use'

const DIGITS = '0123456789'

/** It opens no file, provided that its arguments pass the test. */
const opensNothing =
  (isSafe: (args: Arg[]) => boolean = () => true): Describe =>
  (args) =>
    isSafe(args) ? reads() : undefined

const allMatch = (pattern: RegExp) => (args: Arg[]) => args.every(({ value, glob }) => !glob && pattern.test(value))

/** `-v` and `%n` set a variable, and zsh evaluates what it is given for a number. */
function isPlainPrintf(args: Arg[]): boolean {
  if (args[0]?.value.startsWith('-v')) return false
  const [format, ...values] = args.slice(args[0]?.value === '--' ? 1 : 0)
  if (!format || format.glob || /%[^a-zA-Z%]*[hlL]*n/.test(format.value)) return false
  return !/%(?![-\d.]*s)/.test(format.value.replaceAll('%%', '')) || allMatch(/^[^[=]*$/)(values)
}

const files =
  (kind: 'read' | 'list', grammar: Grammar): Describe =>
  (args) => {
    const operands = parseOptions(args, { takesWildcards: true, ...grammar })?.operands
    if (!operands) return undefined
    if (!operands[0]) return reads(kind === 'list' ? touch(kind, [literal('.')]) : [])
    // On BSD, options end at the first operand, so a later option's value is a file.
    const late = args
      .slice(args.indexOf(operands[0]))
      .filter((arg) => !operands.includes(arg) && !arg.value.startsWith('-'))
    return reads([...touch(kind, operands), ...(kind === 'read' ? guessedReads(late) : [])])
  }

/** For programs that read some clusters of options in a way of their own, which getopt would get wrong. */
const unless =
  (oddity: RegExp, describe: Describe): Describe =>
  (args) =>
    args.some(({ value }) => oddity.test(value)) ? undefined : describe(args)

const diff: Describe = (args) => {
  const parsed = parseOptions(args, {
    short: `abBcdiNpqrstuwyU:C:W:x:I:${DIGITS}`,
    long: 'brief color unified recursive side-by-side suppress-common-lines ignore-all-space exclude= no-dereference',
  })
  if (!parsed) return undefined
  const followsLinks = !has(parsed, 'no-dereference')
  return reads(touch('read', parsed.operands, true).map((each) => ({ ...each, followsLinks })))
}

/** A second operand is where it writes. */
const uniq: Describe = (args) => {
  const operands = parseOptions(args, { short: 'cdiuf:s:w:', long: 'count repeated unique ignore-case' })?.operands
  return operands?.every((arg, index) => index === 0 && arg === args.at(-1) && !arg.glob)
    ? reads(touch('read', operands))
    : undefined
}

export const READERS: Record<string, Describe> = {
  ...each(': true false echo pwd whoami id uname nproc basename dirname seq sleep which type tr', opensNothing()),
  ...each('exit break continue', opensNothing(allMatch(/^\d+$/))),
  // -v, -R and -t evaluate their operand, as a variable's name or as arithmetic.
  ...each(
    'test [',
    opensNothing((args) => !args.some(({ value, glob }) => /^-[vRt]$/.test(value) || (glob && /^[-*?[]/.test(value)))),
  ),
  command: opensNothing((args) => /^-[vV]$/.test(args[0]?.value ?? '')),
  date: opensNothing(allMatch(/^(\+|-u$|-I|-R$|--(utc|iso|rfc))/)),
  printf: opensNothing(isPlainPrintf),
  set: opensNothing((args) => args.length > 0 && allMatch(/^([-+][euxo]+|pipefail|errexit|nounset)$/)(args)),

  cat: files('read', { short: 'AbeEnstTuv', long: 'number show-all' }),
  cmp: files('read', { short: 'blsn:', long: 'silent quiet' }),
  column: files('read', { short: 'txs:c:' }),
  comm: files('read', { short: '123i' }),
  cut: files('read', { short: 'snb:c:d:f:', long: 'delimiter= fields= characters= complement' }),
  diff,
  file: files('read', { short: 'bhiIL', long: 'brief mime mime-type mime-encoding', takesWildcards: false }),
  head: unless(/^-\d+\D/, files('read', { short: `qvn:c:${DIGITS}`, long: 'lines= bytes= quiet' })),
  nl: files('read', { short: 'b:n:s:v:w:' }),
  od: files('read', { short: 'abcdovxA:j:N:t:' }),
  paste: files('read', { short: 'sd:' }),
  ...each('rev tac', files('read', {})),
  ...each('md5sum sha1sum sha256sum sha512sum', files('read', { short: 'bt', long: 'tag' })),
  shasum: files('read', { short: 'bta:' }),
  sort: files('read', {
    short: 'bcdfghMnrRsuVzk:t:',
    long: 'reverse unique numeric-sort version-sort key=',
    takesWildcards: false,
  }),
  tail: unless(/^-\d+\D/, files('read', { short: `fFqrvn:c:${DIGITS}`, long: 'lines= bytes= quiet follow' })),
  uniq,
  wc: files('read', { short: 'clLmw', long: 'lines words bytes chars' }),

  df: files('list', { short: 'ahHiklmPT', long: 'human-readable' }),
  du: files('list', { short: 'abchkmsxd:', long: 'max-depth= exclude= summarize human-readable apparent-size' }),
  ls: files('list', {
    short: '1aAbBcCdfFgGhHiIklmnopqQrRsStTuUvxX',
    long: 'all almost-all color classify full-time group-directories-first human-readable ignore= sort= time-style=',
  }),
  readlink: files('list', { short: 'efmn' }),
  realpath: files('list', { short: 'emqs' }),
  stat: files('list', { short: 'fLtxc:', long: 'format= printf=' }),
  tree: unless(
    /^-\w*[LIP]\D/,
    files('list', {
      short: 'adfFhinpsCDL:I:P:',
      long: 'dirsfirst gitignore noreport prune',
      takesWildcards: false,
    }),
  ),
}
