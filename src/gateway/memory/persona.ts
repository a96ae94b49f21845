/** What an agent is told of itself: where it is, and the persona files of its workspace. */
import { join } from 'node:path'
import { messageOf } from '../../core/errors'
import { clip } from '../../core/text'
import { namesIn, realPath, statPath } from '../../host/paths'
import type { SessionOptions } from '../../runtime'
import type { Conversation } from '../conversations'
import { workspaceOf } from '../outfit'
import template from './persona.md' with { type: 'text' }
import type { Desk } from './ports'

const FILES = ['SOUL.md', 'IDENTITY.md', 'USER.md', 'TOOLS.md']
const LONGEST_FILE = 20_000

function placeOf({ isUnattended, replyTo }: Conversation): string {
  if (isUnattended) return 'This run started by itself, so nobody can answer a question or approve a call.'
  return replyTo ? 'This conversation is a chat.' : 'This conversation is on a web page, which shows Markdown.'
}

const audienceOf = ({ isOwners }: Conversation) =>
  isOwners
    ? 'It is private to your owner.'
    : "People other than your owner write here, and read all that you say. The owner's private files and memory are closed."

interface Parts {
  desk: Desk
  options: SessionOptions
  warn(message: string): void
}

function sectionOf(folder: string, name: string, { desk, options, warn }: Parts): string[] {
  const spellings = namesIn(folder).filter((each) => each.toLowerCase() === name.toLowerCase())
  if (spellings.length === 0) return []
  const path = join(folder, spellings.includes(name) ? name : String(spellings[0]))
  try {
    // A link is judged by its name too, since a command could have made it.
    if (options.guard?.('read', path) || options.guard?.('read', realPath(path))) return []
    if (!statPath(path)?.isFile()) throw new Error(`${path} was not loaded: it is not a file.`)
    const text = desk.kit.readMarkdown(path, 'the persona file', warn).trim()
    if (text.length > LONGEST_FILE) warn(`Only the first ${LONGEST_FILE} characters of ${path} were loaded.`)
    return text ? [`# ${name}, from your workspace\n\n${clip(text, LONGEST_FILE)}`] : []
  } catch (error) {
    warn(messageOf(error))
    return []
  }
}

/** Read once for a session and stored, since any change would forfeit its cached prefix. */
export function personaOf(conversation: Conversation, parts: Parts): string {
  const { store } = parts.desk
  const [stored] = store.query<{ text: string }>('SELECT text FROM personas WHERE session = ?', conversation.session)
  if (stored) return stored.text
  const folder = workspaceOf(parts.desk, conversation.agent)
  const text = [
    template.trim().replace('{{place}}', placeOf(conversation)).replace('{{audience}}', audienceOf(conversation)),
    ...FILES.flatMap((name) => sectionOf(folder, name, parts)),
  ].join('\n\n')
  store.query('INSERT INTO personas VALUES (?, ?)', conversation.session, text)
  return text
}
