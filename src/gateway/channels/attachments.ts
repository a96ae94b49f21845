/** Fetches what came with a message, into its session's own folder, which that session reads and no other. */
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Attachment } from '../../core/channel'
import { messageOf } from '../../core/errors'
import { formatBytes, oneLine } from '../../core/text'
import { unlessAborted } from '../../host/abort'
import { projectFolder } from '../../host/app'
import { digest } from '../../host/digest'
import { admitImage } from '../../host/image'
import type { Conversation } from '../conversations'
import type { Gateway } from '../ports'
import type { Account } from './account'
import type { Admitted } from './chats'

export const LARGEST_FILE = 20_000_000
const MOST_FILES = 10
const FETCH_MS = 60_000
const NOWHERE = { save: () => '', load: () => undefined, path: () => '' }

export interface Fetched {
  /** Every file's path, the images' too. */
  paths: string[]
  images: string[]
  problems: string[]
}

/** The end is kept, for its extension. Sixty letters are within any file system's limit in bytes. */
const safeName = (name: string) => [...name.replace(/[^\p{L}\p{N}.-]+/gu, '_')].slice(-60).join('') || 'file'

async function bytesOf(attachment: Attachment): Promise<Uint8Array> {
  const tooLarge = new Error(`it is larger than ${formatBytes(LARGEST_FILE)}`)
  if ((attachment.size ?? 0) > LARGEST_FILE) throw tooLarge
  const bytes = await unlessAborted(attachment.fetch(LARGEST_FILE), AbortSignal.timeout(FETCH_MS))
  if (bytes.length > LARGEST_FILE) throw tooLarge
  return bytes
}

export async function fetchAttachments(
  { env }: Gateway,
  account: Account,
  { session, cwd }: Conversation,
  { key, attachments = [] }: Admitted,
): Promise<Fetched> {
  const fetched: Fetched = { paths: [], images: [], problems: [] }
  for (const [index, attachment] of attachments.slice(0, MOST_FILES).entries()) {
    const name = safeName(attachment.name)
    let bytes: Uint8Array
    try {
      bytes = await bytesOf(attachment)
    } catch (error) {
      fetched.problems.push(`The file ${name} was left out: ${oneLine(account.masked(messageOf(error)), 200)}`)
      continue
    }
    const folder = join(projectFolder(env, cwd), session, 'attachments')
    const path = join(folder, `${digest(`${index}${key}`).slice(0, 8)}-${name}`)
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    writeFileSync(path, bytes, { mode: 0o600, flush: true })
    fetched.paths.push(path)
    // By its content, since an image that does not decode would fail the whole prompt.
    if (await admitImage(bytes, NOWHERE).catch(() => false)) fetched.images.push(path)
  }
  if (attachments.length > MOST_FILES)
    fetched.problems.push(`Only the first ${MOST_FILES} of the ${attachments.length} files were taken.`)
  return fetched
}
