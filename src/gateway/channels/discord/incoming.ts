import type { Incoming, Sender } from '../../../core/channel'
import type { Dispatch } from './socket'

type Message = Extract<Dispatch, { t: 'MESSAGE_CREATE' }>['d']

/** A plain message and a reply. The other types are notices. */
const WRITTEN = [0, 19]

export const senderOf = ({ id, global_name, username }: Message['author']): Sender => ({
  id,
  name: global_name ?? username,
})

export function incomingOf(
  message: Message,
  me: string,
  fetchFile: (address: string, limit: number) => Promise<Uint8Array>,
): Incoming | undefined {
  const { author, content, attachments, mentions } = message
  if (author.bot || author.system || message.webhook_id || !WRITTEN.includes(message.type)) return undefined
  if (!content && attachments.length === 0) return undefined
  const named = (whole: string, id: string) => {
    const user = mentions.find((each) => each.id === id)
    return id === me ? '' : user ? `@${senderOf(user).name}` : whole
  }
  return {
    id: message.id,
    // A thread is a channel of its own.
    chat: message.channel_id,
    group: message.guild_id,
    sender: senderOf(author),
    mentionsBot: mentions.some(({ id }) => id === me) || message.referenced_message?.author.id === me,
    text: content.replace(/<@!?(\d+)>/g, named).trim(),
    attachments: attachments.map(({ filename, size, url }) => ({
      name: filename,
      size,
      fetch: (limit) => fetchFile(url, limit),
    })),
  }
}
