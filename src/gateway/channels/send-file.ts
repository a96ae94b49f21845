/** The `SendFile` tool. It has no address to give: a file goes where the conversation's replies go. */

import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Env } from '../../core/env'
import { formatBytes, isInside } from '../../core/text'
import type { Tool } from '../../core/tool'
import { locate, statPath } from '../../host/paths'
import { loadToolDefiner } from '../../runtime'
import { gatewayPath } from '../database'
import type { Letter } from '../outbox'
import type { Gateway } from '../ports'
import type { Account, ChatAddress } from './account'
import { LARGEST_FILE } from './attachments'
import description from './send-file.md' with { type: 'text' }

/** A letter carries a copy, so that what is sent is what the rules allowed, however late it goes. */
const outgoingFolder = (env: Env) => gatewayPath(env, 'outgoing')

/** For a letter that has been delivered or discarded. */
export function removeCopies(env: Env, { body: { files = [] } }: Letter): void {
  for (const path of files)
    if (isInside(outgoingFolder(env), path)) rmSync(dirname(path), { recursive: true, force: true })
}

export async function sendFileTool(
  { env, outbox, pool }: Gateway,
  account: Account,
  session: string,
  address: ChatAddress,
): Promise<Tool> {
  const { defineTool, nonEmpty } = await loadToolDefiner()
  return defineTool({
    name: 'SendFile',
    description,
    input: () => ({ file_path: nonEmpty() }),
    // With a read alone, it would start while the reply is streaming, and again if that is retried.
    effects: ({ file_path }, context) => [{ kind: 'read', path: locate(file_path, context) }, { kind: 'session' }],
    run({ file_path }, context) {
      const channel = account.current()
      if (channel && !channel.sendFile) throw new Error(`${account.service} takes no files.`)
      const path = locate(file_path, context)
      const stats = statPath(path)
      if (!stats?.isFile()) throw new Error(`${path} ${stats ? 'is not a regular file' : 'does not exist'}.`)
      if (stats.size === 0 || stats.size > LARGEST_FILE)
        throw new Error(
          `${path} has ${formatBytes(stats.size)}, and a chat takes from 1 byte to ${formatBytes(LARGEST_FILE)}.`,
        )
      const bytes = readFileSync(path)
      const text = bytes.toString('latin1')
      if (pool.peek(session)?.mask.value(account.masked(text)) !== text)
        throw new Error(`${path} holds a key, so it was not sent.`)
      const key = crypto.randomUUID()
      const folder = join(outgoingFolder(env), key)
      const copy = join(folder, basename(path))
      mkdirSync(folder, { recursive: true, mode: 0o700 })
      writeFileSync(copy, bytes, { flush: true })
      outbox.post(key, address, { text: '', files: [copy], session })
      return { content: `${basename(path)} (${formatBytes(bytes.length)}) is on its way to the chat.` }
    },
  })
}
