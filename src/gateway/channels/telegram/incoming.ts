import type { Message, MessageEntity, User } from 'grammy/types'
import type { Attachment, Incoming, Sender } from '../../../core/channel'

type FetchFile = (id: string, limit: number) => Promise<Uint8Array>

export const senderOf = ({ id, first_name, last_name }: User): Sender => ({
  id: String(id),
  name: [first_name, last_name].filter(Boolean).join(' '),
})

function attachmentsOf({ photo, document, video, audio, voice }: Message, fetchFile: FetchFile): Attachment[] {
  const files = [
    // A photo comes in several sizes, the largest last.
    [photo?.at(-1), 'photo.jpg'],
    [document, document?.file_name ?? 'file'],
    [video, video?.file_name ?? 'video.mp4'],
    [audio, audio?.file_name ?? 'audio.mp3'],
    [voice, 'voice.ogg'],
  ] as const
  return files.flatMap(([file, name]) =>
    file ? { name, size: file.file_size, fetch: (limit: number) => fetchFile(file.file_id, limit) } : [],
  )
}

/** Where an entity names the bot: all of a mention, or the end of `/command@bot`. */
function naming(entity: MessageEntity, text: string, me: User): [number, number] | undefined {
  const end = entity.offset + entity.length
  if (entity.type === 'text_mention') return entity.user.id === me.id ? [entity.offset, end] : undefined
  const handle = `@${me.username}`.toLowerCase()
  const isMine = text.slice(entity.offset, end).toLowerCase().endsWith(handle)
  return isMine && ['mention', 'bot_command'].includes(entity.type) ? [end - handle.length, end] : undefined
}

/** Nothing for a bot's message, for one sent in the name of a chat, which proves no person, or for a notice. */
export function incomingOf(message: Message, me: User, fetchFile: FetchFile): Incoming | undefined {
  const { from, chat, reply_to_message: answered } = message
  const written = message.text ?? message.caption ?? ''
  const attachments = attachmentsOf(message, fetchFile)
  if (!from || from.is_bot || message.sender_chat || (!written && attachments.length === 0)) return undefined
  const namings = (message.entities ?? message.caption_entities ?? [])
    .map((entity) => naming(entity, written, me))
    .filter((range) => range !== undefined)
  return {
    id: String(message.message_id),
    chat: String(chat.id),
    thread: message.is_topic_message ? String(message.message_thread_id) : undefined,
    group: chat.type === 'private' ? undefined : String(chat.id),
    sender: senderOf(from),
    // Each message in a topic counts as an answer to the notice that opened it.
    mentionsBot: namings.length > 0 || (answered?.from?.id === me.id && !answered.forum_topic_created),
    text: namings.reduceRight((text, [start, end]) => text.slice(0, start) + text.slice(end), written).trim(),
    // What an inline bot offers is sent in the name of whoever picks it.
    isForwarded: !!(message.forward_origin ?? message.via_bot),
    attachments,
  }
}
