/** Sessions on disk, by the editor's requests. */
import { type ListSessionsRequest, type ListSessionsResponse, RequestError } from '@agentclientprotocol/sdk'
import { UserError } from '../core/errors'
import { isUuid, oneLine } from '../core/text'
import { realPath } from '../host/paths'
import { loadSessions, type Pruning, type Reach } from '../runtime'

const PAGE = 100

export const notFound = (id: string, state: 'open' | 'stored'): RequestError =>
  new RequestError(RequestError.resourceNotFound().code, `No session with the id "${id}" is ${state}.`)

/** By its whole id alone, though the runtime would also take a name or the start of one. */
export async function findStored(reach: Reach, id: string): Promise<Pruning | undefined> {
  const { previewByKey } = await loadSessions()
  try {
    return isUuid(id) ? previewByKey(reach, [id])[0] : undefined
  } catch (error) {
    if (error instanceof UserError && error.topic === 'session') return undefined
    throw error
  }
}

export async function listStored(reach: Reach, { cwd, cursor }: ListSessionsRequest): Promise<ListSessionsResponse> {
  if (cursor && !/^\d+$/.test(cursor)) throw new UserError('That cursor is not one that session/list gave.')
  const from = Number(cursor ?? 0)
  const { listSessions } = await loadSessions()
  const { sessions, total } = listSessions(
    cwd ? { ...reach, cwd: realPath(cwd) } : { ...reach, all: true },
    from + PAGE,
  )
  return {
    sessions: sessions.slice(from).flatMap(({ id, cwd: own, name, firstPrompt, updated, problem }) => {
      const title = oneLine(name ?? firstPrompt ?? '', 100) || null
      return own && !problem
        ? { sessionId: id, cwd: cwd ?? own, title, updatedAt: new Date(updated).toISOString() }
        : []
    }),
    ...(total > from + PAGE && { nextCursor: `${from + PAGE}` }),
  }
}

/** One that is not there counts as deleted. */
export async function deleteStored(reach: Reach, id: string, warn: (message: string) => void): Promise<void> {
  const found = await findStored(reach, id)
  if (!found) return
  const [result] = found.obstacle ? [found] : await (await loadSessions()).prune(reach.env, [found], warn)
  if (result?.obstacle) throw new UserError(`The session was not deleted. ${result.obstacle}`)
}
