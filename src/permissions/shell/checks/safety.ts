/** Where a probe behind a check would change what the script does or prints, and where none is needed. */
import type { Command, ParsedScript, Pipeline, Redirection } from 'unbash'
import type { Arg } from '../words'

/** Whether the script's exit code is this command's. */
export function isSole({ commands: [statement, ...others], errors }: ParsedScript, node: Command): boolean {
  if (!statement || statement.background || others.length > 0 || errors?.length) return false
  const { command } = statement
  if (command.type !== 'Pipeline') return command === node
  return command.commands.every((each) => each === node) && command.prefixes.every(({ type }) => type === 'Time')
}

/** A trace would show the probe, some traps would fire for it, and an alias can stand in for the check. */
export function disturbsProbes([name, ...args]: Arg[], isZsh: boolean): boolean {
  const has = (pattern: RegExp) => args.some((arg) => arg.open || pattern.test(arg.value))
  switch (name?.value) {
    case 'set':
    case 'setopt':
    case 'shopt':
      // In zsh, braces change when `set -e` ends the shell.
      return has(/^-\w*[xv]|xtrace|verbose/i) || (isZsh && has(/^-\w*e|err_?(exit|return)/i))
    case 'trap':
      return args.slice(1).some(({ value }) => /^(Z?ERR|DEBUG|RETURN)$/i.test(value))
    default:
      return name?.value === 'alias'
  }
}

function descriptorOf({ operator, descriptor }: Redirection): number {
  if (descriptor?.type === 'FileDescriptor') return descriptor.value
  return operator.startsWith('<') ? 0 : 1
}

/** Whether braces around this member of the pipeline would show. */
export function isSensitiveToBraces({ commands, operators, prefixes }: Pipeline, index: number): boolean {
  // zsh's `time` prints each member's text.
  if (prefixes.some(({ type }) => type === 'Time')) return true
  const member = commands[index]
  const redirected = member?.type === 'Command' ? member.redirects.map(descriptorOf) : []
  // zsh feeds both a pipe and a redirection of the same descriptor, and `|&` takes effect after the others.
  return (
    (index > 0 && redirected.includes(0)) ||
    (operators[index] === '|' && redirected.includes(1)) ||
    (operators[index] === '|&' && redirected.length > 0)
  )
}
