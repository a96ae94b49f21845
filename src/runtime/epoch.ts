import { readUserFile } from '../config/user-file'
import { systemPrompt } from '../context/system'
import type { Epoch } from '../core/entry'
import { isBlank } from '../core/text'
import type { Tool } from '../core/tool'
import { digest } from '../host/digest'
import type { SessionOptions } from './options'

/**
 * The epoch that this run needs, which is the stored one if that serves. The recipe leaves out Latigo's
 * own wording, so that a session resumed after an update still sends the bytes that it began with.
 */
export function epochFor(
  stored: Epoch | undefined,
  model: string,
  tools: readonly Tool[],
  options: SessionOptions,
  warn: (message: string) => void,
): Epoch {
  const given = (part: 'replace' | 'append') => {
    const file = options.systemPromptFiles[part]
    if (file === undefined) return options.systemPrompt[part]
    const text = readUserFile(file, 'the system prompt file')
    if (isBlank(text)) warn(`The system prompt file ${file} is empty.`)
    return text
  }
  const choice = { replace: given('replace'), append: given('append') }
  const recipe = digest(JSON.stringify([choice, tools.map(({ name }) => name), options.answerSchema])).slice(0, 16)
  if (stored?.recipe === recipe) return { kind: 'epoch', model, recipe, system: stored.system, tools: stored.tools }
  return {
    kind: 'epoch',
    model,
    recipe,
    system: systemPrompt(choice),
    tools: tools.map(({ name, description, schema }) => ({ name, description, schema })),
  }
}
