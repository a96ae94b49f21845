/** Listing, searching and reading sessions. */
import * as z from 'zod/mini'
import { loadSessions } from '../../../runtime'
import type { Gateway } from '../../ports'
import { tracesOf } from '../../recovery'
import { type Route, route } from '../../route'
import { type Located, latestSessions, locate, matchingSessions, sessionView } from '../directory'
import { discreetEntries, discreetMessage } from '../discretion'
import { isAdmin } from '../rights'
import { type Block, Session, SessionsQuery, Transcript } from '../shapes'
import { messageView } from '../views'

function unlogged({ inbox, pool }: Gateway, id: string) {
  const open = inbox.openIn(id)
  const handed = open.filter(({ state }) => state === 'handed')
  const session = pool.peek(id)
  const logged = session ? tracesOf(handed, session.history()).logged : new Set(handed.map((mail) => mail.id))
  return open.filter((mail) => !logged.has(mail.id)).map(messageView)
}

/** A message that could not be run has left nothing in the log. */
function lastRefusal({ store, inbox }: Gateway, id: string, blocks: Block[], isOwner: boolean): Block[] {
  const [last] = store.query<{ id: string }>('SELECT id FROM inbox WHERE session = ? ORDER BY rowid DESC LIMIT 1', id)
  const mail = last && inbox.get(last.id)
  const { reason, message } = (mail && (isOwner ? messageView(mail) : discreetMessage(mail)).result?.outcome) ?? {}
  if (reason !== 'command_failed' || !message) return []
  if (blocks.some((block) => block.type === 'note' && block.text.includes(message))) return []
  return [{ type: 'note', text: `Not run: ${mail?.text}\n${message}` }]
}

async function transcriptOf(gateway: Gateway, found: Located, isOwner: boolean): Promise<Transcript> {
  const { maskedTranscriptOf } = await loadSessions()
  const revise = isOwner ? undefined : discreetEntries(gateway)
  const { facts, blocks } = found.stored
    ? await maskedTranscriptOf(gateway.base, found.id, undefined, revise)
    : { facts: [], blocks: [] }
  return {
    ...sessionView(gateway, found),
    facts,
    blocks: [...blocks, ...lastRefusal(gateway, found.id, blocks, isOwner)],
    waiting: unlogged(gateway, found.id),
  }
}

export const sessionRoutes = (gateway: Gateway): Route[] => [
  route({
    method: 'GET',
    path: '/sessions',
    summary: "List or search sessions, the terminal's too",
    needs: 'read',
    query: SessionsQuery,
    reply: z.array(Session),
    handle: ({ who, query: { q, limit } }) =>
      q?.trim() ? matchingSessions(gateway, who, q, limit) : latestSessions(gateway, who, limit),
  }),
  route({
    method: 'GET',
    path: '/sessions/:id',
    summary: 'Read a session, with its diffs and receipts',
    needs: 'read',
    reply: Transcript,
    async handle({ who, params }) {
      const found = await locate(gateway, who, params.id)
      return found && transcriptOf(gateway, found, isAdmin(gateway, who))
    },
  }),
]
