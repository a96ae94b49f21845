import { Argument, type Command } from 'commander'
import { addOptions, mainOptions } from '../../flags'
import type { Context } from '../index'
import { levelsOf } from './grammar'
import { SCRIPTS } from './scripts'

export function addCompletions(program: Command, { out }: Context): void {
  program
    .command('completions')
    .description('print the script that completes commands and flags in a shell')
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => {
      // A run without a command is parsed apart, so its flags join the commands only here.
      addOptions(program, ...mainOptions()).option('-v, --version', 'print the version')
      out(SCRIPTS[shell](levelsOf(program)))
    })
}
