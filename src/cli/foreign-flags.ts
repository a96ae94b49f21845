/** Claude Code's flags for what Latigo does not have, so that a script learns the cause and not just "unknown option". */
import { Option } from 'commander'
import { UserError } from '../core/errors'

/** Without these, the run is the same or can do less. */
const IGNORED = [
  '--betas <names...>',
  '--brief',
  '--chrome',
  '--exclude-dynamic-system-prompt-sections',
  '--ide',
  '--max-thinking-tokens <count>',
  '--no-chrome',
  '--plugin-url <url>',
  '--prompt-suggestions [value]',
  '--session-mirror',
  '--system-prompt-snapshot <value>',
  '--task-budget <tokens>',
  '--thinking <mode>',
  '--thinking-display <how>',
]

/** Ignoring these would lift a restriction, or put the work somewhere that the user does not expect. */
const REFUSED = [
  '--from-pr [pr]',
  '--managed-settings <json>',
  '--project-config-root <folder>',
  '--restricted',
  '--resume-drops-turn <uuid>',
  '--resume-session-at <uuid>',
  '--safe-mode',
  '--tmux',
]

export const foreignOptions = (warn: (message: string) => void): { option: Option; onUse(): void }[] =>
  [...IGNORED, ...REFUSED].map((flags) => {
    const option = new Option(flags).hideHelp()
    function onUse(): void {
      if (REFUSED.includes(flags))
        throw new UserError(`Latigo does not support ${option.long}, and ignoring it would not be safe.`)
      warn(`Latigo does not support ${option.long}, and ignores it.`)
    }
    return { option, onUse }
  })
