import type { Incoming } from '../../../core/channel'

/** What is read of a `message` or an `app_mention`. */
export interface MessageEvent {
  type: string
  subtype?: string
  channel: string
  channel_type?: string
  ts: string
  thread_ts?: string
  parent_user_id?: string
  user?: string
  bot_id?: string
  text?: string
  files?: { name?: string; size?: number; url_private?: string }[]
}

/** The other kinds are edits, deletions, notices and bots' messages. */
const WRITTEN = [undefined, 'file_share', 'thread_broadcast', 'me_message']
const SLACKBOT = 'USLACKBOT'

/** Slack wraps links and mentions in angle brackets, and escapes those that were typed. */
const unwrapped = (text: string, me: string): string =>
  text
    .replace(/<([^<>|]+)(?:\|([^<>]*))?>/g, (_, target: string, label?: string) => {
      if (target === `@${me}`) return ''
      if (target.startsWith('!')) return label || `@${target.slice(1)}`
      if (/^[@#]/.test(target)) return label ? target.charAt(0) + label : target
      // Slack makes a link of whatever looks like a host, such as `main.py`.
      return !label || target.replace(/^\w+:(\/\/)?/, '') === label ? label || target : `${label} (${target})`
    })
    .replaceAll('&lt;', '<')
    .replaceAll('&gt;', '>')
    .replaceAll('&amp;', '&')
    .trim()

export function incomingOf(
  event: MessageEvent,
  me: string,
  fetchFile: (address: string, limit: number) => Promise<Uint8Array>,
): Incoming | undefined {
  const { user, channel, ts, thread_ts, text = '', files = [] } = event
  if (!user || [me, SLACKBOT].includes(user) || event.bot_id || !WRITTEN.includes(event.subtype)) return undefined
  const isDirect = event.channel_type === 'im' || channel.startsWith('D')
  return {
    // A mention comes as two events, which share only this.
    id: ts,
    chat: channel,
    // In a channel, the answer goes into a thread under the question.
    thread: isDirect ? thread_ts : (thread_ts ?? ts),
    group: isDirect ? undefined : channel,
    sender: { id: user, name: user },
    mentionsBot: [`<@${me}>`, `<@${me}|`].some((form) => text.includes(form)) || event.parent_user_id === me,
    text: unwrapped(text, me),
    attachments: files.map(({ name = 'file', size, url_private = '' }) => ({
      name,
      size,
      fetch: (limit) => fetchFile(url_private, limit),
    })),
  }
}
