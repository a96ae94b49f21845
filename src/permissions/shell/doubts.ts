/** The corners of the shell where text turns into code, or a name changes its meaning. */
import type { Redirect, SyntaxNode } from 'unbash'
import type { Arg } from './words'

interface Doubt {
  level: 'unsure' | 'hidden'
  text: string
  why: string
  /** Bash treats a variable's text as arithmetic here, and runs any `a[$(command)]` in it. */
  evaluates?: boolean
}

const HARMLESS =
  /^(CI|NODE_ENV|LANG|LC_[A-Z]+|TZ|TERM|COLUMNS|NO_COLOR|FORCE_COLOR|DEBUG|RUST_LOG|RUST_BACKTRACE|GOOS|GOARCH|CGO_ENABLED|PYTHONUNBUFFERED|PYTHONDONTWRITEBYTECODE)=[\w.,:*/+-]*$/

export const isHarmlessVariable = (variable: Arg): boolean => !variable.open && HARMLESS.test(variable.value)

/** Their values are run, or are taken as known when words are expanded. */
const OBEYED = /^(HOME|PWD|IFS|ENV|PS[0-4]|PROMPT_COMMAND|BASH_(ENV|CMDS|ALIASES|FUNC_\w+)|SHELLOPTS|BASHOPTS)\b/

export const assignmentDoubt = (assignment: string): Doubt['level'] => (OBEYED.test(assignment) ? 'hidden' : 'unsure')

const TAKES_NAMES = /^(declare|typeset|local|export|readonly|let|read|mapfile|readarray|unset|getopts|wait)$/

/** Whether a builtin is given variables' names, whose subscripts it evaluates. */
export function takesNames(program: string, args: Arg[]): boolean {
  const mayBeNameOption = (arg: Arg) => !!arg.open || arg.value.startsWith('-v')
  if (program === 'printf') return args.slice(0, 1).some(mayBeNameOption)
  return program === 'test' || program === '[' ? args.some(mayBeNameOption) : TAKES_NAMES.test(program)
}

/** The name can be attached to an option, or be what a reference is made to. */
export const namesObeyedVariable = ({ value }: Arg): boolean =>
  OBEYED.test(value.replace(/^-[a-z]/, '')) || /^\w+=(HOME|PWD|PS4)$/.test(value)

/** Text that is inert where it stands, and would run if the shell evaluated it. */
export function isDormantCode(node: SyntaxNode): boolean {
  if (node.type === 'HereDocBody') return /[$`]/.test(node.text)
  if (node.type === 'Word' && node.parts) return false
  return 'value' in node && typeof node.value === 'string' && /[$`]/.test(node.value)
}

const INVISIBLE = /[\p{Cf}\p{Default_Ignorable_Code_Point}]|[^\P{Z} ]/u

export function textDoubt(text: string): Pick<Doubt, 'level' | 'why'> | undefined {
  if (/[^\P{Cc}\n\t]/u.test(text)) return { level: 'hidden', why: 'it holds control characters' }
  // Bash joins continued lines before it reads anything else, and the parser does not.
  if (/(\$\w*|[<>()]|\{\w*\}?|\b\d+)\\\n/.test(text))
    return { level: 'hidden', why: 'a continued line splits an expansion or an operator' }
  // Emoji hold joiners and selectors too, and hide nothing.
  if (INVISIBLE.test(text) && INVISIBLE.test(text.replace(/\p{RGI_Emoji}/gv, '')))
    return { level: 'unsure', why: 'it holds invisible characters' }
  return undefined
}

const unsure = (text: string, why: string, evaluates = false): Doubt => ({ level: 'unsure', text, why, evaluates })
const hidden = (text: string, why: string): Doubt => ({ level: 'hidden', text, why })
const arithmetic = (text: string) =>
  /^[\d\s()+*/%$<>=!&|-]*$/.test(text.replace(/\$(?!\(\()/g, 'x'))
    ? undefined
    : unsure(text, 'it evaluates a variable as arithmetic', true)

const movesInput = ({ operator, descriptor, target }: Redirect) =>
  (operator === '>&' && /^0+-?$/.test(target?.value ?? '')) ||
  (operator.startsWith('<') && descriptor?.type === 'FileDescriptor' && descriptor.value !== 0)

export function doubtAbout(node: SyntaxNode): Doubt | undefined {
  switch (node.type) {
    case 'Script':
      return node.errors?.[0] && hidden('the script', `it cannot be parsed (${node.errors[0].message})`)
    case 'CommandExpansion':
    case 'ArithmeticCommandExpansion':
    case 'ProcessSubstitution':
      return node.script ? undefined : hidden(node.text, 'it cannot be parsed')
    case 'ExtendedGlob':
      return hidden(node.text, 'zsh would read it as code to run for each file')
    case 'ParameterExpansion': {
      const { operation, index, prefix, parameter, text } = node
      if (operation?.type === 'Unknown' || !/^(\w+|[-@*#?$!])$/.test(parameter))
        return hidden(text, 'it is not an expansion that bash has')
      if (operation?.type === 'Default' && operation.operator.includes('='))
        return { level: assignmentDoubt(parameter), text, why: 'it sets a variable' }
      const evaluates =
        prefix === '!' ||
        // Whether single quotes quote here depends on what is around the expansion.
        text.includes("'") ||
        (index && !/^[@*\d]+$/.test(index.text)) ||
        operation?.type === 'Slice' ||
        operation?.type === 'Transform'
      return evaluates ? unsure(text, "it evaluates a variable's text", true) : undefined
    }
    case 'ArithmeticExpansion':
      return arithmetic(node.text)
    case 'ArithmeticCommand':
      return arithmetic(node.body)
    case 'ArithmeticFor':
      return arithmetic('for ((…))')
    case 'Assignment':
      return node.index || node.value.type === 'ArrayValue' ? unsure(node.text, 'it sets an array', true) : undefined
    case 'TestUnary':
      return /^-[vRt]$/.test(node.operator)
        ? unsure(`[[ ${node.operator} ]]`, "it evaluates a variable's name", true)
        : undefined
    case 'TestBinary':
      return /^-(eq|ne|[lg][te])$/.test(node.operator)
        ? arithmetic(`${node.left.text} < ${node.right.text}`)
        : undefined
    case 'For':
    case 'Select':
      // The loop's variable stays set, and zsh ties `path` to PATH.
      return /^(?!\w*(path|proxy))[a-z]\w*$/.test(node.name.text)
        ? undefined
        : { level: assignmentDoubt(node.name.text), text: `for ${node.name.text}`, why: 'it sets a variable' }
    case 'Function':
      if (node.name.value === 'cat')
        return hidden('cat()', 'it redefines cat, so a here-document can turn into any text')
      return unsure(`${node.name.text}()`, 'it defines a function, which can stand in for any program')
    case 'Coproc':
    case 'FileDescriptorVariable':
      return unsure(node.type === 'Coproc' ? 'coproc' : `{${node.name}}`, 'it sets a variable', true)
    case 'HereDocDelimiter':
      return /[$`\n]/.test(node.text)
        ? hidden(node.text, 'there is no telling where the here-document ends')
        : undefined
    case 'HereDocBody':
      return node.parts?.some((part) => part.type !== 'Literal')
        ? unsure('the here-document', 'its text is not known until it runs')
        : undefined
    case 'HereString':
      return node.target?.text.match(/[$`]/)
        ? unsure(`<<< ${node.target.text}`, 'its text is not known until it runs')
        : undefined
    case 'Redirect':
      // Opening /dev/stdout reopens for writing whatever file is behind it.
      if (movesInput(node))
        return unsure(`${node.operator}${node.target?.text}`, 'it puts an input file where it could be written')
      return node.target?.text.startsWith('!')
        ? unsure(`${node.operator}${node.target.text}`, 'zsh would write to the next word')
        : undefined
    default:
      return undefined
  }
}
