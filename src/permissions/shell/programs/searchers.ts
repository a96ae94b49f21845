/** Programs that only read, and whose arguments mix an expression with paths. Unlisted options leave them unknown. */
import { type Grammar, has, type Parsed, parseOptions, valuesOf } from '../options'
import { type Arg, literal } from '../words'
import { type Describe, each, guessedReads, reads, touch } from './use'

const HERE = [literal('.')]

const SHARED = `after-context= before-context= max-count= regexp= file= count fixed-strings ignore-case
  files-with-matches files-without-match invert-match line-number line-regexp word-regexp only-matching quiet text null
  no-filename with-filename no-messages line-buffered`

const GREP: Grammar = {
  short: 'abcEFGhHiIlLnoPqrsTUvwxzZA:B:C:m:e:f:0123456789',
  long: `${SHARED} color recursive extended-regexp perl-regexp include= exclude= exclude-dir= binary-files=`,
  takesWildcards: true,
}

const RIPGREP: Grammar = {
  short: '0abcFhHiIlnNopPqsSuUvwxA:B:C:d:m:M:e:f:g:r:t:T:',
  long: `${SHARED} files glob= iglob= type= type-not= type-list hidden no-ignore no-heading heading json column vimgrep
    smart-case case-sensitive multiline multiline-dotall pcre2 replace= sort= max-depth= max-columns= count-matches stats
    color= context= no-line-number trim version`,
}

/** The first operand is the pattern, unless an option supplies that. */
function search(parsed: Parsed, isDeep: boolean) {
  const [pattern, ...rest] = parsed.operands
  const paths = has(parsed, 'e', 'f', 'regexp', 'file') ? parsed.operands : rest
  // A pattern with an unquoted wildcard can turn into several words, and all but the first are files.
  const spilled = pattern?.glob ? [pattern] : []
  const searched = [...spilled, ...(paths.length === 0 && isDeep ? HERE : paths)]
  return reads([...touch('read', valuesOf(parsed, 'f', 'file')), ...touch('read', searched, isDeep)])
}

const grep: Describe = (args) => {
  const parsed = parseOptions(args, GREP)
  return parsed && search(parsed, has(parsed, 'r', 'recursive'))
}

const rg: Describe = (args) => {
  const parsed = parseOptions(args, RIPGREP)
  if (!parsed || !has(parsed, 'files')) return parsed && search(parsed, true)
  return reads(touch('list', parsed.operands.length > 0 ? parsed.operands : HERE))
}

/** A filter can also read the environment, and modules from anywhere. */
const REACHES_OUT = /(?<![.\w])(env|ENV|import|include|modulemeta)\b/

const jq: Describe = (args) => {
  const parsed = parseOptions(args, {
    short: 'acCejMnrRsS',
    long: 'raw-output raw-input compact-output slurp sort-keys null-input exit-status tab indent= arg argjson',
  })
  if (!parsed) return undefined
  // `--arg` takes two values, which pass for operands here, so any operand may be the filter or a file.
  const isMixed = has(parsed, 'arg', 'argjson')
  const filters = isMixed ? parsed.operands : parsed.operands.slice(0, 1)
  if (filters.some(({ value, glob }) => REACHES_OUT.test(value) || (glob && !value.startsWith('.')))) return undefined
  const spilled = filters.filter((filter) => filter.glob)
  return reads(isMixed ? guessedReads(args) : touch('read', [...spilled, ...parsed.operands.slice(1)]))
}

/** Writing a file, following links, or taking the starting points from elsewhere. What `-exec` runs is judged apart. */
const UNSAFE_IN_FIND = /^-(delete|fprint|fls|files0|follow|[HLPDOEXdfsx]+\d*$|-)/

const find: Describe = (args) => {
  const end = args.findIndex(({ value }) => /^(-|[(!]$)/.test(value))
  const starts = args.slice(0, end < 0 ? undefined : end)
  const isUnsafe = ({ value, glob }: Arg) => UNSAFE_IN_FIND.test(value) || (glob && /^[-*?[]/.test(value))
  return {
    nature: args.some(isUnsafe) ? 'unknown' : 'reads',
    touches: touch('list', starts.length > 0 ? starts : HERE),
  }
}

export const SEARCHERS: Record<string, Describe> = { ...each('grep egrep fgrep', grep), rg, jq, find }
