/** `/explain`. */
import { notice } from '../../core/entry'
import type { PromptCommand } from './command'
import prompt from './explain.md' with { type: 'text' }

export const explainCommand: PromptCommand = {
  names: ['explain'],
  summary: 'walk through what changed and why',
  argument: '[what]',
  expand: () => ({ ...notice('command', prompt.trim()), label: 'what /explain asks for' }),
}
