/** The shell code that Latigo wraps around a command, for each shell that it can drive. */
import { basename } from 'node:path'
import { type Env, variable } from '../../core/env'
import { which } from '../process'

export interface Dialect {
  path: string
  /** Flags that keep the shell from reading start-up files again for each command. */
  quiet: string[]
  /** Prints the user's functions and aliases, as code. */
  dump: string
  /** Makes a non-interactive shell treat a command as the user's own would. */
  setup: string
}

const DIALECTS: Record<string, Omit<Dialect, 'path'>> = {
  bash: {
    quiet: ['--norc'],
    // Functions may need extglob to parse, and come first so that aliases do not expand in them twice.
    dump: 'builtin echo "shopt -s extglob"; builtin declare -f; builtin shopt -p extglob; builtin alias -p',
    setup: 'shopt -s expand_aliases',
  },
  zsh: {
    quiet: [],
    dump: 'builtin typeset -f; builtin alias -L',
    // Models write for bash, where a pattern with no match, or a leading `=`, is just a word.
    setup: 'setopt no_nomatch no_equals',
  },
}

/** The user's shell if it is bash or zsh, since models write for those. Otherwise whichever is installed. */
export function findShell(env: Env): Dialect | undefined {
  for (const name of [variable(env, 'CLAUDE_CODE_SHELL'), variable(env, 'SHELL'), 'bash', 'zsh']) {
    const dialect = name && DIALECTS[basename(name)]
    const path = dialect && which(name, env)
    if (dialect && path) return { path, ...dialect }
  }
  return undefined
}

const quote = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`

/** For an interactive shell. The PATH file comes last, and so shows that the capture finished. */
export const captureScript = (dialect: Dialect, definitionsFile: string, pathFile: string): string =>
  `{ ${dialect.dump}; } >| ${quote(definitionsFile)}; builtin printf %s "$PATH" >| ${quote(pathFile)}`

/**
 * Runs the command that arrives on standard input. There it has no length limit, needs no quoting,
 * and cannot match its own `pkill -f`. All on one line, so that the user's aliases cannot alter it.
 */
export const commandScript = (dialect: Dialect, definitionsFile: string | undefined, cwdFile: string): string =>
  [
    `IFS= read -r -d '' __latigo_command`,
    'exec </dev/null',
    '__latigo_start=$PWD',
    `__latigo_leave() { builtin test "$PWD" = "$__latigo_start" || builtin pwd -P >| ${quote(cwdFile)} || builtin true; }`,
    `trap '{ \\__latigo_leave; } 2>/dev/null' EXIT`,
    dialect.setup,
    ...(definitionsFile ? [`. ${quote(definitionsFile)} >/dev/null 2>&1`] : []),
    'builtin eval "$__latigo_command"',
    // Again here, in case the command set its own trap.
    '{ __latigo_status=$?; __latigo_leave; builtin set +x; } 2>/dev/null',
    'builtin exit $__latigo_status',
  ].join('; ')
