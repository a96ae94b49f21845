/** `keybindings.json`. Only its shape is checked here: the terminal knows the keys and actions. */
import { isObject } from '../core/content'
import { UserError } from '../core/errors'
import { parseJsonObject, repeatedKeys } from './jsonc'
import { readUserFile } from './user-file'

export interface Keybinding {
  file: string
  context: string
  keys: string
  /** `null` unbinds the keys. */
  action: string | null
}

/** Throws if nothing in the file can be used. */
export function loadKeybindings(file: string, warn: (message: string) => void): Keybinding[] {
  const text = readUserFile(file, 'the keybindings file')
  const content = parseJsonObject(text, file)
  for (const repeat of repeatedKeys(text)) warn(`${file}: ${repeat}, and only the last counts.`)
  if (Object.keys(content).length === 0) return []
  if (!Array.isArray(content.bindings)) throw new UserError(`${file} must have a list named "bindings".`)
  return content.bindings.flatMap((block: unknown, index) => {
    if (!isObject(block) || typeof block.context !== 'string' || !isObject(block.bindings)) {
      warn(`${file}: item ${index + 1} of "bindings" needs a "context" and an object "bindings", and was ignored.`)
      return []
    }
    const { context } = block
    return Object.entries(block.bindings).flatMap(([keys, action]) => {
      if (action === null || typeof action === 'string') return { file, context, keys, action }
      warn(`${file}: "${keys}" in ${context} must be an action's name or null, and was ignored.`)
      return []
    })
  })
}
