/** `/undo` and `/redo` in a chat. The code that confirms one stands for exactly what was shown. */
import { UserError } from '../../core/errors'
import { digest } from '../../host/digest'
import { loadUndo, type Session } from '../../runtime'
import { authorize } from '../access'
import type { Gateway } from '../ports'
import { type Admitted, currentConversation } from './chats'

const block = (lines: string[]) => `\`\`\`\n${lines.join('\n').replaceAll('```', "'''")}\n\`\`\``

type Direction = 'undo' | 'redo'

async function offer(session: Session, direction: Direction, given: string): Promise<string> {
  const { previewUndo, previewRedo, previewLines, section, shown } = await loadUndo()
  const workplace = await session.workplace()
  const preview = direction === 'undo' ? previewUndo(workplace, {}) : previewRedo(workplace)
  const lines = previewLines(preview, 'run latigo undo --uncertain')
  const [latest] = Iterator.from(session.history()).filter(({ kind }) => kind === 'user')
  const code = digest(JSON.stringify([direction, latest?.id, lines, preview.files])).slice(0, 6)
  if (given.toLowerCase() !== code)
    return `${given ? 'That is not the code for what would happen now.\n' : ''}${block(lines)}\nTo go ahead: \`/${direction} ${code}\``
  const { failed, originals } = preview.apply()
  const left = [
    ...section('Could not be written:', failed),
    ...(originals ? [`What could not be put back is saved in ${shown(originals)}`] : []),
  ]
  const done = direction === 'undo' ? 'Undone' : 'Redone'
  return left.length > 0 ? `${done} in part.\n${block(left)}` : `${done}.`
}

export const reverse =
  (direction: Direction) =>
  (gateway: Gateway, message: Admitted, given: string): Promise<string> => {
    const ruling = authorize(gateway, message.who, { to: 'admin' })
    if (!ruling.isAllowed) throw new UserError(ruling.why)
    const conversation = currentConversation(gateway, message)
    if (!conversation) throw new UserError('Nothing has happened in this conversation yet.')
    return gateway.pool.withSession(conversation, (session) => offer(session, direction, given))
  }
