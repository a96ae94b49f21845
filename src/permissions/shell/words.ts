/** What a shell word will be once the shell has expanded it, as far as that can be known. */
import type { CommandArgument, ParsedScript, Word, WordPart } from 'unbash'

export interface Arg {
  /** The whole value; for an open argument, as much of its start as is known. */
  value: string
  source: string
  /** Not known until it runs: `one` word, `many` words, or words `fed` in by xargs or find. */
  open?: 'one' | 'many' | 'fed'
  /** A regular expression's source for each of its path segments, if the shell will match it against file names. */
  glob?: string[]
}

export interface Known {
  HOME: string
  PWD: string | undefined
}

const MAX_ALTERNATIVES = 64

type Piece = { text: string; isGlob?: true } | { open: 'one' | 'many' } | { alternatives: string[] }

export const literal = (value: string): Arg => ({ value, source: value })

/** It is exactly one word, and its value is known. */
export const isSettled = (arg: Arg): boolean => !arg.open && !arg.glob

/** It names a pipe or a device, whose content is made on the spot. */
export const isStream = ({ value }: Arg): boolean => /^\/+(dev|proc)\/|(^|\/)(stdin|fd\/+\d+)$/.test(value)

/** `$(cat <<'EOF' … EOF)`, the usual way to write a commit message, is only text. */
function hereText(script: ParsedScript | undefined): string | undefined {
  const [statement, ...others] = script?.commands ?? []
  const command = statement?.command
  if (others.length > 0 || command?.type !== 'Command' || command.name?.text !== 'cat' || command.prefix.length > 0)
    return undefined
  const [only, ...more] = command.suffix
  const isPlain = only?.type === 'HereDoc' && only.operator === '<<' && only.delimiter?.quoted && !only.descriptor
  return isPlain && more.length === 0 ? only.body.text.replace(/\n+$/, '') : undefined
}

function variable(name: string, known: Known): string | undefined {
  if (name === '?') return '0' // Whatever it is, it is a small number.
  return name === 'HOME' || name === 'PWD' ? known[name] : undefined
}

function piecesOf(part: WordPart, known: Known, isQuoted: boolean): Piece[] {
  const expanded = (text: string | undefined): Piece[] =>
    text !== undefined && (isQuoted || !/[\s*?[]/.test(text))
      ? [{ text }]
      : [{ open: isQuoted && !part.text.includes('@') ? 'one' : 'many' }]
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
      return [{ text: part.value }]
    case 'AnsiCQuoted':
      // Escapes can spell any byte, a NUL that ends the word among them.
      return /\\[^nt'"\\]/.test(part.text) ? [{ open: 'one' }] : [{ text: part.value }]
    case 'DoubleQuoted':
      return part.parts.flatMap((inner) => piecesOf(inner, known, true))
    case 'Glob':
      return /[$`{/]/.test(part.text) ? [{ open: 'many' }] : [{ text: part.value, isGlob: true }]
    case 'BraceExpansion':
      return /^\{[\w./-]*(,[\w./-]*)+\}$/.test(part.text)
        ? [{ alternatives: part.text.slice(1, -1).split(',') }]
        : [{ open: 'many' }]
    case 'SimpleExpansion':
      return expanded(variable(part.text.slice(1), known))
    case 'ParameterExpansion':
      return expanded(part.text === `\${${part.parameter}}` ? variable(part.parameter, known) : undefined)
    case 'CommandExpansion':
      return expanded(isQuoted ? hereText(part.script) : undefined)
    case 'ProcessSubstitution':
      return [{ text: '/dev/fd/63' }]
    default:
      return expanded(undefined)
  }
}

function globOf(pieces: { text: string; isGlob?: true }[]): string[] {
  // A bracket is taken as any one character, which can only match more than the shell does. `.[0]` is not `..`, though.
  const wildcard = (text: string) => (text === '*' ? '.*' : /^\[\w+\]$/.test(text) ? '[^.]' : '.')
  const pattern = ({ text, isGlob }: (typeof pieces)[number]) =>
    isGlob ? wildcard(text) : text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&')
  return pieces.map(pattern).join('').split('/')
}

function joinPieces(pieces: Piece[], source: string): Arg {
  const firstOpen = pieces.findIndex((piece) => 'open' in piece)
  const texts = (firstOpen < 0 ? pieces : pieces.slice(0, firstOpen)).filter((piece) => 'text' in piece)
  const value = texts.map(({ text }) => text).join('')
  const hasGlob = pieces.some((piece) => 'isGlob' in piece)
  if (firstOpen < 0) return { value, source, ...(hasGlob && { glob: globOf(texts) }) }
  const splits = hasGlob || pieces.some((piece) => 'open' in piece && piece.open === 'many')
  return { value: hasGlob ? '' : value, source, open: splits ? 'many' : 'one' }
}

function wordPieces(word: Word, known: Known): Piece[] {
  const pieces = word.parts?.flatMap((part) => piecesOf(part, known, false)) ?? [{ text: word.value }]
  const [first, ...rest] = pieces
  // zsh turns `=name` into that program's path.
  if (/^=[\w'"\\]/.test(word.text)) return [{ open: 'one' }]
  if (!word.text.startsWith('~') || !first || !('text' in first)) return pieces
  return /^~(\/|$)/.test(word.text) ? [{ text: known.HOME + first.text.slice(1) }, ...rest] : [{ open: 'many' }]
}

export function expand(word: CommandArgument, known: Known): Arg[] {
  if (word.type === 'Assignment') {
    const [value] = word.value.type === 'Word' && !word.index ? expand(word.value, known) : []
    const start = `${word.name}${word.append ? '+' : ''}=`
    return [{ value: start + (value?.value ?? ''), source: word.text, ...((!value || value.open) && { open: 'one' }) }]
  }
  let variants: Piece[][] = [[]]
  for (const piece of wordPieces(word, known)) {
    if ('alternatives' in piece)
      variants = variants.flatMap((start) => piece.alternatives.map((text) => [...start, { text }]))
    else for (const variant of variants) variant.push(piece)
    if (variants.length > MAX_ALTERNATIVES) return [{ value: '', source: word.text, open: 'many' }]
  }
  const args = variants.map((pieces) => joinPieces(pieces, word.text))
  if (args.length === 1) return args
  // An alternative that comes out empty vanishes, and moves the later words up.
  return args.some((arg) => arg.open || !arg.value)
    ? [{ value: '', source: word.text, open: 'many' }]
    : args.map((arg) => ({ ...arg, source: quoted(arg.value) }))
}

export const quoted = (value: string): string =>
  /^[^\s'"\\;&|<>()$`]+$/.test(value) ? value : `'${value.replaceAll("'", `'\\''`)}'`

export const sourceOf = (args: readonly Arg[]): string => args.map((arg) => arg.source).join(' ')

/** As a deny rule sees it: however it was reached, and in whichever case a forgiving file system accepts. */
export const programOf = (arg: Arg): string => arg.value.slice(arg.value.lastIndexOf('/') + 1).toLowerCase()
