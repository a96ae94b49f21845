/** Tells a command from a prompt, so that a mistaken command is never sent to a model and paid for. */
import { UserError } from '../core/errors'

const OWN =
  `acp agents attach auth board completions config cron doctor gateway kill logs mcp models permissions plugin plugins redo
  rm sessions stop trust undo usage worker`.split(/\s+/)
/** Claude Code's, for what Latigo does not have. */
const FOREIGN = `accept-program auto-mode import install purge respawn setup-token ultrareview update
  upgrade`.split(/\s+/)

export const isCommand = (word = ''): boolean => OWN.includes(word)

/** With -p, any other first word begins a prompt. */
export function saysPrint(args: string[]): boolean {
  const options = args.includes('--') ? args.slice(0, args.indexOf('--')) : args
  return options.some((arg) => /^(--print|-c?pc?)$/.test(arg))
}

/** For the first word of a run without -p. */
export function refuseCommand(word = ''): void {
  const asPrompt = 'To send these words as a prompt, add -p.'
  if (FOREIGN.includes(word))
    throw new UserError(`Latigo has no "${word}" command; its commands are ${OWN.join(', ')} and help. ${asPrompt}`)
  if (isCommand(word) || word === 'help')
    throw new UserError(`Put the command first, as in: latigo ${word} [options]. ${asPrompt}`)
}
