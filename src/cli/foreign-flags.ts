/** Claude Code's flags for what Latigo does not have, so that a script learns the cause and not just "unknown option". */
import { Option } from 'commander'
import { UserError } from '../core/errors'

/** Without these, the run is the same or can do less. */
const IGNORED: Record<string, string> = {
  '--allow-account-switch': '',
  '--brief': '',
  '--chrome': '',
  '--exclude-dynamic-system-prompt-sections': 'Its system prompt has no such sections.',
  '--ide': '',
  '--no-chrome': '',
  '--plugin-url <url>': 'Download the plugin, and pass --plugin-dir.',
  '--prompt-suggestions [value]': '',
  '--remote-control [name]': 'To answer from another terminal, use --bg and latigo attach.',
  '--remote-control-session-name-prefix <prefix>': '',
  '--session-mirror': "Nothing will reach the host's session store.",
  '--system-prompt-snapshot <value>': 'A resumed session keeps its system prompt anyway.',
  '--task-budget <tokens>': 'For a limit, use --max-budget-tokens.',
}

/** Ignoring these would lift a restriction, or put the work somewhere that the user does not expect. */
const REFUSED: Record<string, string> = {
  '--cloud [session]': 'It runs on this machine only; see --bg.',
  '--desktop': '',
  '--environment <id>': 'It runs on this machine only; see --bg.',
  '--file <specs...>': 'Download the files first.',
  '--from-pr [pr]': 'Find the session with latigo sessions search, and pass --resume.',
  '--project-config-root <folder>': "To leave out this folder's own settings, pass --setting-sources user.",
  '--resume-drops-turn <uuid>': 'Use --resume-session-at with --fork-session, which loses nothing.',
  '--teleport [session]': 'For a session that is on this machine, use latigo sessions import.',
  '--tmux': 'Start Latigo inside tmux.',
}

export const foreignOptions = (warn: (message: string) => void): { option: Option; onUse(): void }[] =>
  Object.entries({ ...IGNORED, ...REFUSED }).map(([flags, advice]) => {
    const option = new Option(flags).hideHelp()
    const say = (outcome: string) => `Latigo does not support ${option.long}, and ${outcome}. ${advice}`.trimEnd()
    function onUse(): void {
      if (flags in REFUSED) throw new UserError(say('ignoring it would not be safe'))
      warn(say('ignores it'))
    }
    return { option, onUse }
  })
