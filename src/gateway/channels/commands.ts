/** The commands that a chat answers itself. `!` stands for `/`, which some clients keep for their own. */
import { UserError } from '../../core/errors'
import { count } from '../../core/text'
import type { Gateway } from '../ports'
import { type Admitted, beginConversation, currentConversation } from './chats'
import { reverse } from './undo'

type Answer = string | Promise<string>

interface Command {
  help: string
  argument?: string
  run(gateway: Gateway, message: Admitted, argument: string): Answer
}

const settle =
  (verdict: 'allow' | 'deny'): Command['run'] =>
  ({ approvals }, { who }, argument) => {
    const [, id, words] = /^`?([\da-f]{1,32})`?(?:\s+(.+))?$/is.exec(argument) ?? []
    if (!id) throw new UserError("Give the approval's id, as its question shows it.")
    if (words && verdict === 'allow')
      throw new UserError('An approval takes no words. Send them apart, or deny with them.')
    approvals.answer(who, id.toLowerCase(), verdict, words)
    return verdict === 'allow' ? 'Allowed.' : 'Denied.'
  }

/** False if there was nothing to stop. */
async function halt(gateway: Gateway, message: Admitted, how: 'interrupt' | 'end'): Promise<boolean> {
  const { pool, inbox } = gateway
  const conversation = currentConversation(gateway, message)
  if (!conversation) return false
  const { session } = conversation
  const wasBusy = pool.isWorking(session) || inbox.openIn(session).length > 0
  await pool[how](session)
  return wasBusy
}

function status(gateway: Gateway, message: Admitted): string {
  const { pool, approvals } = gateway
  const conversation = currentConversation(gateway, message)
  if (!conversation) return 'There is no conversation here yet.'
  const { session, agent, isOwners } = conversation
  const asking = approvals.pending().filter((each) => each.session === session).length
  const state = asking ? `waiting for ${count(asking, 'approval')}` : pool.isWorking(session) ? 'working' : 'idle'
  const model = pool.peek(session)?.status().model.id
  const health = gateway
    .health()
    .map(({ part, isWell, detail }) => `- ${part}${isWell ? '' : ' (not well)'}: ${detail}`)
  const details = isOwners ? [`Session ${session}${model ? `, on ${model}` : ''}.`, ...health] : []
  return [`The agent ${agent} is ${state}.`, ...details].join('\n')
}

const COMMANDS: Record<string, Command> = {
  new: {
    help: 'stop, and start a new conversation',
    async run(gateway, message) {
      await halt(gateway, message, 'end')
      beginConversation(gateway, message)
      return 'This is a new conversation.'
    },
  },
  stop: {
    help: 'stop the turn',
    run: async (gateway, message) => ((await halt(gateway, message, 'interrupt')) ? 'Stopped.' : 'Nothing is running.'),
  },
  approve: { help: 'allow a call', argument: 'ID', run: settle('allow') },
  deny: { help: 'refuse a call, and say why if you like', argument: 'ID [words]', run: settle('deny') },
  undo: { help: 'reverse the last turn, after a preview', argument: '[CODE]', run: reverse('undo') },
  redo: { help: 'take back the last undo, after a preview', argument: '[CODE]', run: reverse('redo') },
  status: { help: 'what the agent is doing', run: status },
  help: {
    help: 'this list',
    run: (_, { who, isOwner }) =>
      [
        ...Object.entries(COMMANDS).map(
          ([name, { argument, help }]) => `- \`${`/${name} ${argument ?? ''}`.trim()}\`: ${help}`,
        ),
        '',
        'If your client keeps `/` for itself, write `!`, as in `!stop`.',
        ...(isOwner ? ["The session's own commands work too, as `/compact` or `!/compact`."] : []),
        `Your id is \`${who.id}\`.`,
      ].join('\n'),
  },
}

export function commandIn(text: string): ((gateway: Gateway, message: Admitted) => Answer) | undefined {
  const [, typed = '', argument = ''] = /^(?:!?\/|!)(\w+)(?:\s+(.*))?$/s.exec(text.trim()) ?? []
  // Telegram sends the first when a chat is opened.
  const name = typed.toLowerCase().replace(/^start$/, 'help')
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined
  if (!command) return undefined
  const remark = argument && !command.argument ? `\nThe words after \`/${name}\` were not passed on.` : ''
  return async (gateway, message) => (await command.run(gateway, message, argument)) + remark
}

/** The text as the session would take a command of its own, if it has that form. */
export const slashed = (text: string): string | undefined => /^!?(\/[\w:-]+(?:\s.*)?)$/s.exec(text.trim())?.[1]
