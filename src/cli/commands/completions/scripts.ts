/**
 * A completion script for each shell. All work alike: the leading words choose the level, since a command must come
 * first, and the word before the cursor chooses between a flag's values and the rest.
 */

import { quote } from '../../../host/shell/dialects'
import type { Level, Values } from './grammar'

const fishQuote = (text: string) => `'${text.replace(/['\\]/g, '\\$&')}'`
const indent = (lines: string[], depth: number) => lines.map((line) => ' '.repeat(depth) + line).join('\n')
const below = (levels: Level[]) => levels.slice(1).map(({ path }) => path)

interface Dialect {
  values(values: Values): string
  flags(level: Level): string
  commands(level: Level): string
}

/** The arms of a `case` on the level, the previous word and the current word, which bash and zsh write alike. */
const arms = (levels: Level[], dialect: Dialect): string[] =>
  levels.flatMap((level) => {
    const { path, flags, commands, operands } = level
    const after = (word: string) => quote(`${path}|${word}|`)
    return [
      ...flags.flatMap(({ names, values }) =>
        values ? `${names.map((name) => `${after(name)}*`).join('|')}) ${dialect.values(values)} ;;` : [],
      ),
      `${quote(`${path}|`)}*'|-'*) ${dialect.flags(level)} ;;`,
      commands.length > 0
        ? `${quote(`${path}|`)}*) ((depth == position)) && ${dialect.commands(level)} ;;`
        : `${quote(`${path}|`)}*) ${dialect.values(operands)} ;;`,
    ]
  })

function bash(levels: Level[]): string {
  const words = (names: readonly string[]) => `options=(-W ${quote(names.join(' '))})`
  const dialect: Dialect = {
    values: (values) => (values === 'files' ? 'options=(-f)' : values === 'folders' ? 'options=(-d)' : words(values)),
    flags: ({ flags }) => words(flags.flatMap(({ names }) => names)),
    commands: ({ commands }) => words(commands.map(({ name }) => name)),
  }
  return `_latigo() {
  local level=latigo depth=1 position=$COMP_CWORD current=$2 previous=$3 word options=()
  for ((; depth < position; depth++)); do
    case "$level \${COMP_WORDS[depth]}" in
      ${below(levels).map(quote).join('|')}) level+=" \${COMP_WORDS[depth]}" ;;
      *) break ;;
    esac
  done
  # bash splits --flag=value at the sign.
  [[ $previous == = ]] && previous=\${COMP_WORDS[position - 2]}
  case "$level|$previous|$current" in
${indent(arms(levels, dialect), 4)}
  esac
  COMPREPLY=()
  ((\${#options[@]})) || return 0
  [[ \${options[0]} == -W ]] || compopt -o filenames 2>/dev/null
  while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen "\${options[@]}" -- "$current")
}
complete -F _latigo latigo
`
}

function zsh(levels: Level[]): string {
  const describe = (kind: string, items: string[]) =>
    `{ items=(${items.map(quote).join(' ')}); _describe ${kind} items }`
  const dialect: Dialect = {
    values: (values) =>
      values === 'files'
        ? '_files'
        : values === 'folders'
          ? '_files -/'
          : ['compadd --', ...values.map(quote)].join(' '),
    flags: ({ flags }) =>
      describe(
        'flag',
        flags.flatMap(({ names, about }) => names.map((name) => `${name}:${about}`)),
      ),
    commands: ({ commands }) =>
      describe(
        'command',
        commands.map(({ name, about }) => `${name}:${about}`),
      ),
  }
  return `#compdef latigo
_latigo() {
  local level=latigo depth=2 position=$CURRENT previous=$words[CURRENT-1] items
  for ((; depth < position; depth++)); do
    case "$level $words[depth]" in
      ${below(levels).map(quote).join('|')}) level+=" $words[depth]" ;;
      *) break ;;
    esac
  done
  compset -P 1 '--*=' && previous=\${IPREFIX%=}
  case "$level|$previous|$PREFIX" in
${indent(arms(levels, dialect), 4)}
  esac
}
# From a folder on fpath, this file is the function's first call.
if [[ $funcstack[1] == _latigo ]]; then _latigo "$@"; else compdef _latigo latigo; fi
`
}

function fishValues(values: Values): string {
  if (values === 'files') return '-F'
  return `-f -a ${fishQuote(values === 'folders' ? '(__fish_complete_directories)' : values.join(' '))}`
}

function fish(levels: Level[]): string {
  const rules = levels.flatMap(({ path, commands, flags, operands }) => {
    const when = (test: string) => `complete -c latigo -n ${fishQuote(`${test} "${path}"`)}`
    return [
      ...commands.map(({ name, about }) => `${when('__latigo_just_after')} -a ${name} -d ${fishQuote(about)}`),
      ...flags.map(({ names, about, values }) => {
        const spellings = names.map((name) => name.replace(/^--?/, (dashes) => (dashes === '-' ? '-s ' : '-l ')))
        const value = values ? ` -r ${fishValues(values)}` : ''
        return `${when('__latigo_in')} ${spellings.join(' ')}${value} -d ${fishQuote(about)}`
      }),
      ...(operands.length > 0 ? [`${when('__latigo_in')} ${fishValues(operands)}`] : []),
    ]
  })
  return `function __latigo_in
  set -l level latigo
  for word in (commandline -opc)[2..]
    contains -- "$level $word" ${below(levels).map(fishQuote).join(' ')}; or break
    set level "$level $word"
  end
  test "$level" = "$argv[1]"
end
function __latigo_just_after
  test (string join -- ' ' latigo (commandline -opc)[2..]) = "$argv[1]"
end
complete -c latigo -f
${rules.join('\n')}
`
}

export const SCRIPTS = { bash, zsh, fish }
