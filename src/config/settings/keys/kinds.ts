import { text, value } from './key'

export const KINDS_KEYS = {
  agent: value(text, 'The kind of agent that the main one is, as for `--agent`. See docs/agent-types.md.'),
}
