/** `/undo` in a chat. The code that confirms it stands for exactly what was shown. */
import { UserError } from '../../core/errors'
import { digest } from '../../host/digest'
import { loadUndo } from '../../runtime'
import { authorize } from '../access'
import type { Gateway } from '../ports'
import { type Admitted, currentConversation } from './chats'

const block = (lines: string[]) => `\`\`\`\n${lines.join('\n').replaceAll('```', "'''")}\n\`\`\``

export async function undo(gateway: Gateway, message: Admitted, given: string): Promise<string> {
  const ruling = authorize(gateway, message.who, { to: 'admin' })
  if (!ruling.isAllowed) throw new UserError(ruling.why)
  const conversation = currentConversation(gateway, message)
  if (!conversation) throw new UserError('Nothing has happened in this conversation yet.')
  const session = await gateway.pool.sessionOf(conversation)
  const { previewUndo, previewLines, section, shown } = await loadUndo()
  const preview = previewUndo(await session.workplace(), {})
  const lines = previewLines(preview, 'run latigo undo --uncertain')
  const [latest] = Iterator.from(session.history()).filter(({ kind }) => kind === 'user')
  const code = digest(JSON.stringify([latest?.id, lines, preview.files])).slice(0, 6)
  if (given.toLowerCase() !== code)
    return `${given ? 'That is not the code for what would happen now.\n' : ''}${block(lines)}\nTo go ahead: \`/undo ${code}\``
  const { failed, originals } = preview.apply()
  const left = [
    ...section('Could not be written:', failed),
    ...(originals ? [`What could not be put back is saved in ${shown(originals)}`] : []),
  ]
  return left.length > 0 ? `Undone in part.\n${block(left)}` : 'Undone.'
}
