/** Undo and redo. What is applied is what was previewed, or else nothing. */
import { digest } from '../../../host/digest'
import { loadUndo, type Preview, type Session } from '../../../runtime'
import type { Principal } from '../../access'
import type { Gateway } from '../../ports'
import { type Route, route } from '../../route'
import { locate } from '../directory'
import { Refusal } from '../refusal'
import { Redo, Reversal, Undo } from '../shapes'
import { diffView } from '../views'

type Workplace = Awaited<ReturnType<Session['workplace']>>

/** `place` is the last message's id, so that a `confirm` which is sent twice does not undo two turns that look alike. */
async function offer(preview: Preview, place: string | undefined, given: string | undefined): Promise<Reversal> {
  const { previewHunks, previewLines, section } = await loadUndo()
  const lines = previewLines(preview)
  const confirm = digest(JSON.stringify([lines, preview.files, place]))
  const shown = { lines, diffs: (await previewHunks(preview)).map(diffView), confirm }
  if (given === undefined) return { ...shown, isApplied: false, problems: [] }
  if (given !== confirm)
    throw new Refusal(409, 'The session or its files have changed since the preview. Nothing was done.')
  const { failed, originals } = preview.apply()
  const saved = originals ? [`What could not be put back is saved in ${originals}`] : []
  return { ...shown, isApplied: true, problems: [...section('Could not be written:', failed), ...saved] }
}

export function undoRoutes(gateway: Gateway, changed: (session: string) => void): Route[] {
  const underWay = new Set<string>()

  async function reverse(
    who: Principal,
    id = '',
    confirm: string | undefined,
    plan: (workplace: Workplace) => Preview,
  ) {
    const found = await locate(gateway, who, id)
    if (!found) return undefined
    const { openWorkplace } = await loadUndo()
    if (underWay.has(id)) throw new Refusal(409, 'Another undo or redo of this session is under way.')
    using stack = new DisposableStack()
    stack.adopt(underWay.add(id), () => underWay.delete(id))
    const { conversation, stored } = found
    async function act(workplace: Workplace) {
      const last = workplace.log.conversation.messages.findLast(({ kind }) => kind !== 'notice')
      const reversal = await offer(plan(workplace), last?.id, confirm)
      if (reversal.isApplied) changed(id)
      return reversal
    }
    if (conversation)
      return await gateway.pool.withSession(conversation, async (session) => act(await session.workplace()))
    const options = { ...gateway.base, cwd: stored?.cwd ?? gateway.base.cwd }
    return await act(stack.use(await openWorkplace(options, id, gateway.warn)))
  }

  return [
    route({
      method: 'POST',
      path: '/sessions/:id/undo',
      summary: 'Preview an undo, or with its `confirm` apply it',
      needs: 'admin',
      body: Undo,
      reply: Reversal,
      async handle({ who, params, body }) {
        const { previewUndo } = await loadUndo()
        return reverse(who, params.id, body.confirm, (workplace) => previewUndo(workplace, body))
      },
    }),
    route({
      method: 'POST',
      path: '/sessions/:id/redo',
      summary: 'Preview a redo, or with its `confirm` apply it',
      needs: 'admin',
      body: Redo,
      reply: Reversal,
      handle: async ({ who, params, body }) => reverse(who, params.id, body.confirm, (await loadUndo()).previewRedo),
    }),
  ]
}
