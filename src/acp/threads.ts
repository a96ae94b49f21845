/** The sessions that an editor has open. */
import { isAbsolute } from 'node:path'
import type { ResumeSessionRequest } from '@agentclientprotocol/sdk'
import { UserError } from '../core/errors'
import { realPath, statPath } from '../host/paths'
import type { SessionOptions } from '../runtime'
import type { Connection } from './editor'
import { mcpConfigsOf } from './input'
import { findStored, notFound } from './stored'
import { openThread, type Thread } from './thread'

export type Wanted = Omit<ResumeSessionRequest, 'sessionId'>

function requireFolder(path: string): string {
  if (isAbsolute(path) && statPath(path)?.isDirectory()) return realPath(path)
  throw new UserError(`"${path}" is not the absolute path of a folder.`)
}

/** `options` are for every session, but for its folder. */
export function createThreads(options: SessionOptions) {
  /** `outfit` stands for the further folders and the servers that it was given. */
  const opened = new Map<string, { thread: Thread; cwd: string; outfit: string }>()
  const changing = new Map<string, Promise<unknown>>()

  function get(id: string): Thread {
    const thread = opened.get(id)?.thread
    if (!thread) throw notFound(id, 'open')
    return thread
  }

  /** A session is locked until its closing is over, and an editor may ask for it again before that. */
  function inOrder<Value>(id: string, change: () => Promise<Value>): Promise<Value> {
    const changed = Promise.allSettled([changing.get(id)]).then(change)
    changing.set(id, changed)
    return changed.finally(() => changing.get(id) === changed && changing.delete(id))
  }

  async function close(id: string): Promise<void> {
    const thread = opened.get(id)?.thread
    opened.delete(id)
    await thread?.close()
  }

  /** Without an id, a new one. One that is open already is opened anew only if its outfit has changed. */
  async function open(wanted: Wanted, connection: Connection, id?: string): Promise<Thread> {
    const own: SessionOptions = {
      ...options,
      cwd: requireFolder(wanted.cwd),
      session: { from: id === undefined ? 'new' : { key: id } },
      extraFolders: [...options.extraFolders, ...(wanted.additionalDirectories ?? []).map(requireFolder)],
      mcpConfigs: [...(options.mcpConfigs ?? []), ...mcpConfigsOf(wanted.mcpServers ?? [])],
    }
    const outfit = JSON.stringify([own.extraFolders, own.mcpConfigs])
    if (id !== undefined) {
      const was = opened.get(id)
      if (!was && !(await findStored(own, id))) throw notFound(id, 'stored')
      if (was && was.cwd !== own.cwd) throw new UserError(`The session ${id} belongs to ${was.cwd}. Resume it there.`)
      if (was?.outfit === outfit) return was.thread
      if (was && !was.thread.session.isStored()) own.session = { from: 'new', id }
      await close(id)
    }
    const thread = await openThread(own, wanted.cwd, connection)
    opened.set(thread.session.id, { thread, cwd: own.cwd, outfit })
    return thread
  }

  return {
    get,
    inOrder,
    open,
    close,
    cancel: (id: string) => opened.get(id)?.thread.cancel(),
    ids: () => [...opened.keys()],
  }
}
