/** A host's requests about the project's files. */
import * as z from 'zod/mini'
import { UserError } from '../../core/errors'
import type { Session } from '../../runtime'
import { fieldsOf, type Serve } from './fields'

const USUAL_BYTES = 1_000_000

export const fileRequests = ({ remote }: Session, warn: (message: string) => void): Record<string, Serve> => ({
  async rewind_files(request) {
    const { user_message_id: id, dry_run } = fieldsOf(request, {
      user_message_id: z.string(),
      dry_run: z.nullish(z.boolean()),
    })
    try {
      const { paths, insertions, deletions, left } = await (await remote()).rewindFiles(id, !!dry_run)
      if (!dry_run) for (const { path, reason } of left) warn(`${path} was not put back: ${reason}.`)
      return {
        canRewind: true,
        filesChanged: paths,
        insertions,
        deletions,
        ...(left.length > 0 && { filesLeft: left }),
      }
    } catch (error) {
      if (dry_run && error instanceof UserError) return { canRewind: false, error: error.message }
      throw error
    }
  },
  async read_file(request) {
    const { path, max_bytes, encoding } = fieldsOf(request, {
      path: z.string(),
      max_bytes: z.nullish(z.int().check(z.gt(0))),
      encoding: z.nullish(z.enum(['utf-8', 'base64'])),
    })
    const file = await (await remote()).readFile(path, max_bytes ?? USUAL_BYTES)
    return {
      contents: file.bytes.toString(encoding ?? 'utf-8'),
      absPath: file.path,
      truncated: file.isCut,
      ...(encoding === 'base64' ? { encoding } : { lossy: !file.isText }),
    }
  },
  async seed_read_state(request) {
    const { path, mtime } = fieldsOf(request, { path: z.string(), mtime: z.number() })
    await (await remote()).markSeen(path, mtime)
  },
  async file_suggestions(request) {
    const paths = await (await remote()).suggestFiles(fieldsOf(request, { query: z.string() }).query)
    return { suggestions: paths.map((path) => ({ path })) }
  },
})
