/** `/init`. */
import { notice } from '../../core/entry'
import type { PromptCommand } from './command'
import prompt from './init.md' with { type: 'text' }

export const initCommand: PromptCommand = {
  names: ['init'],
  summary: 'have the agent study the project, and write or improve its instruction file',
  argument: '[wishes]',
  expand: () => ({ ...notice('command', prompt.trim()), label: 'what /init asks for' }),
}
