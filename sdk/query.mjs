/** @import { Options, Prompt, Query, RewindFilesResult, SDKMessage } from './types/index.mjs' */
import { openRun } from './run.mjs'
import { isStandard, parse } from './schema.mjs'

/**
 * Latigo has checked an answer against the JSON Schema, which lacks a Standard Schema's transforms and refinements.
 * @param {AsyncIterable<SDKMessage>} messages
 * @param {Options['outputFormat']} format
 */
async function* withParsedAnswers(messages, format) {
  for await (const message of messages)
    yield format && isStandard(format.schema) && 'structured_output' in message
      ? { ...message, structured_output: await parse(format.schema, message.structured_output) }
      : message
}

/** @type {typeof import('./types/index.mjs').query} */
export const query = ({ prompt, options = {} }) => queryOf(prompt, options)

/**
 * @template Output
 * @param {Prompt | AsyncIterable<Prompt>} prompt
 * @param {Options<Output>} options
 * @returns {Query<Output>}
 */
function queryOf(prompt, options) {
  const { messages, request, interrupt, close } = openRun(prompt, options)
  const parsed = /** @type {AsyncGenerator<SDKMessage<Output>>} */ (withParsedAnswers(messages, options.outputFormat))
  return {
    [Symbol.asyncIterator]() {
      return this
    },
    next: () => parsed.next(),
    async return() {
      // First, or this would queue behind a `next` that is still waiting.
      await close()
      return parsed.return(undefined)
    },
    close,
    interrupt,
    setPermissionMode: async (mode) => void (await request({ subtype: 'set_permission_mode', mode })),
    setModel: async (model) => void (await request({ subtype: 'set_model', model })),
    rewindFiles: (user_message_id, { dryRun } = {}) =>
      /** @type {Promise<RewindFilesResult>} */ (
        request({ subtype: 'rewind_files', user_message_id, dry_run: dryRun })
      ),
  }
}
