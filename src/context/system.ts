import { isBlank } from '../core/text'
import builtIn from './system.md' with { type: 'text' }

export interface SystemPromptChoice {
  replace?: string | undefined
  append?: string | undefined
}

/** Nothing here varies by day or by project, so that every session shares one cached prefix. */
export const systemPrompt = ({ replace = builtIn.trim(), append = '' }: SystemPromptChoice): string =>
  [replace, append].filter((part) => !isBlank(part)).join('\n\n')
