/** Prompts as the frames that carry them. */
/** @import { Prompt } from './types/index.mjs' */

/** @type {(prompt: Prompt | AsyncIterable<Prompt>) => AsyncIterator<Prompt> | Iterator<Prompt>} */
export const promptsIn = (prompt) =>
  typeof prompt === 'object' && prompt && Symbol.asyncIterator in prompt
    ? prompt[Symbol.asyncIterator]()
    : [prompt].values()

/** @type {(prompt: Prompt, isVerbatim: boolean | undefined) => object} */
export function frameOf(prompt, isVerbatim) {
  const content = typeof prompt === 'string' ? prompt : prompt?.message?.content
  if (typeof content !== 'string' && !Array.isArray(content))
    throw new TypeError("A prompt must be a string, or { type: 'user', message: { role: 'user', content } }.")
  if ((typeof content === 'string' ? content.trim() : content).length === 0) throw new TypeError('A prompt is empty.')
  const uuid = typeof prompt === 'object' ? prompt.uuid : undefined
  return { type: 'user', message: { role: 'user', content }, uuid, client_composed: isVerbatim }
}
