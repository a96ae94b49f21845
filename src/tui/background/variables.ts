import type { Env } from '../../core/env'

const NAMES = 'TERM TERM_PROGRAM COLORFGBG NO_COLOR TMUX VISUAL EDITOR DISPLAY WAYLAND_DISPLAY'

/** Those that belong to the terminal and not to the run. One that is unset hides the run's own. */
export const terminalVariables = (env: Env): Env =>
  Object.fromEntries(NAMES.split(' ').map((name) => [name, env[name]]))
