/** The shell code that Latigo wraps around a command, for each shell that it can drive. */
import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import { lookUp } from '../../core/content'
import { type Env, variable } from '../../core/env'
import { PROBE } from '../../core/receipt'
import { which } from '../process'

export interface Dialect {
  path: string
  /** The start-up files of an interactive shell, and of a login shell. */
  rc: string
  profiles: string[]
  /** Flags that keep the shell from reading start-up files again for each command. */
  quiet: string[]
  /** Prints the user's functions and aliases, as code. */
  dump: string
  /** Makes a non-interactive shell treat a command as the user's own would. */
  setup: string
  /** Moves to `__latigo_start` as if it had started there: with none of the user's hooks, and no way back by `cd -`. */
  enter: string
}

const DIALECTS: Record<string, Omit<Dialect, 'path'>> = {
  bash: {
    rc: '.bashrc',
    profiles: ['.bash_profile', '.bash_login', '.profile'],
    quiet: ['--norc'],
    // Functions may need extglob to parse, and come first so that aliases do not expand in them twice.
    dump: 'builtin echo "shopt -s extglob"; builtin declare -f; builtin shopt -p extglob; builtin alias -p',
    setup: 'shopt -s expand_aliases',
    enter: 'builtin cd "$__latigo_start" && builtin unset OLDPWD && builtin export OLDPWD',
  },
  zsh: {
    rc: '.zshrc',
    profiles: ['.zprofile'],
    quiet: ['-f'],
    // A function cannot be defined under the name of an alias, and zsh starts with some. Autoloading needs fpath.
    dump: `builtin echo "unalias -m '*'"; builtin typeset -p fpath; builtin typeset -f; builtin alias -L`,
    // Models write for bash, where a pattern with no match, or a leading `=`, is just a word.
    setup: 'setopt no_nomatch no_equals',
    enter: 'builtin cd -q "$__latigo_start" && builtin cd -q .',
  },
}

/** The user's shell if it is bash or zsh, since models write for those. Otherwise whichever is installed. */
export function findShell(env: Env): Dialect | undefined {
  for (const name of [variable(env, 'CLAUDE_CODE_SHELL'), variable(env, 'SHELL'), 'bash', 'zsh']) {
    const dialect = name && lookUp(DIALECTS, basename(name))
    const path = dialect && which(name, env)
    if (dialect && path) return { path, ...dialect }
  }
  return undefined
}

export const quote = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`

/** As the user's terminal starts it. Those of macOS start login shells; elsewhere a profile may start a desktop. */
export function interactiveFlags({ rc, profiles }: Dialect, home: string): string[] {
  const has = (name: string) => existsSync(join(home, name))
  const isLogin = profiles.some(has) && (process.platform === 'darwin' || !has(rc))
  return isLogin ? ['-l', '-i'] : ['-i']
}

// With nobody to answer, `rm -i` does nothing and reports success.
const DROP_PROMPTS = `for __name in rm cp mv ln; do builtin alias $__name && case $(builtin alias $__name) in *' -'*[iI]*) builtin unalias $__name;; esac; done`

/** For an interactive shell. The file of variables comes last, and so shows that the capture finished. */
export const captureScript = (dialect: Dialect, definitionsFile: string, envFile: string): string =>
  `builtin set +e; ${DROP_PROMPTS}; { ${dialect.dump}; } >| ${quote(definitionsFile)}; /usr/bin/env -0 >| ${quote(envFile)}`

/** The file is made at once, since zsh's `noclobber` would refuse to append to one that is missing. */
export const probeDefinition = (reportFile: string): string =>
  `${PROBE}() { builtin set -- "$?" "$1"; { builtin printf '%s\\0' "$2 $1 $PWD" >> ${quote(reportFile)}; } 2>/dev/null || builtin true; builtin return "$1"; }; : >| ${quote(reportFile)}; `

const preparing = (dialect: Dialect, definitionsFile: string | undefined, cwdFile: string): string[] => [
  `__latigo_leave() { [[ $PWD = "$__latigo_start" ]] || builtin pwd -P >| ${quote(cwdFile)} || builtin true; }`,
  dialect.setup,
  ...(definitionsFile ? [`. ${quote(definitionsFile)} >/dev/null 2>&1`] : []),
]

const RUNNING = [
  '__latigo_start=$PWD',
  `builtin trap '{ \\__latigo_leave; } 2>/dev/null' EXIT`,
  'builtin eval "$__latigo_command"',
  // Again here, in case the command set its own trap.
  '{ __latigo_status=$?; __latigo_leave; builtin set +x; } 2>/dev/null',
  'builtin exit $__latigo_status',
]

/**
 * Runs the command in `LATIGO_COMMAND`, or else on standard input. In either place it needs no quoting,
 * and cannot match its own `pkill -f`. All on one line, so that the user's aliases cannot alter it.
 */
export const commandScript = (dialect: Dialect, definitionsFile: string | undefined, cwdFile: string): string =>
  [
    '__latigo_command=$LATIGO_COMMAND',
    'unset LATIGO_COMMAND',
    `[[ -n $__latigo_command ]] || { IFS= read -r -d '' __latigo_command; exec </dev/null; }`,
    ...preparing(dialect, definitionsFile, cwdFile),
    ...RUNNING,
  ].join('; ')

/** The same for a shell that is ready first, and then reads a folder and a command. Unless both are whole, nothing runs. */
export const waitingScript = (dialect: Dialect, definitionsFile: string | undefined, cwdFile: string): string =>
  [
    'exec 9<&0 </dev/null',
    ...preparing(dialect, definitionsFile, cwdFile),
    ...['__latigo_start', '__latigo_command'].map((name) => `IFS= builtin read -r -d '' -u 9 ${name} || builtin exit`),
    'exec 9<&-',
    `${dialect.enter} || builtin exit`,
    'SECONDS=0',
    ...RUNNING,
  ].join('; ')

export const commandLine = (words: readonly string[]): string =>
  words.map((word) => (/^[\w@%+:,./-]+$/.test(word) ? word : quote(word))).join(' ')
