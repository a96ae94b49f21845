/** The system prompt. */
import { isBlank } from '../core/text'
import compact from './compact-system.md' with { type: 'text' }
import full from './system.md' with { type: 'text' }

export interface SystemPromptChoice {
  replace?: string | undefined
  append?: string | undefined
}

/** Nothing here varies by day or by project, so that every session shares one cached prefix. */
export const systemPrompt = ({ replace, append = '' }: SystemPromptChoice, isCompact: boolean): string =>
  [replace ?? (isCompact ? compact : full).trim(), append].filter((part) => !isBlank(part)).join('\n\n')
