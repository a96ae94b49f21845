/** The key of `config.json` for the work board. */
import * as z from 'zod/mini'

export const BOARD_SETTINGS = z.optional(
  z.strictObject({ deliverTo: z.string().check(z.regex(/^(?!https?:)[^:]+:\S+$/i, 'Name a chat, as ACCOUNT:CHAT')) }),
)
