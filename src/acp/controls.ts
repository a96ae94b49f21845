/** What an editor shows around the conversation: modes, the model, commands and usage. */
import type { AvailableCommand, SessionConfigOption, SessionModeState, SessionUpdate } from '@agentclientprotocol/sdk'
import type { InstantCommand } from '../core/command'
import { UserError } from '../core/errors'
import { USER_MODES, type UserMode } from '../core/permission'
import type { Session } from '../runtime'

const MODES: Record<UserMode, [name: string, description: string]> = {
  default: ['Ask', 'Asks before it edits or runs what no rule allows'],
  plan: ['Plan', 'Reads and plans, and changes nothing'],
  acceptEdits: ['Accept edits', 'Edits files in the working folders without asking'],
  auto: ['Auto', 'A model judges what would be asked'],
  dontAsk: ["Don't ask", 'Denies whatever would be asked'],
  bypassPermissions: ['Bypass permissions', 'Runs whatever no rule denies'],
}

/** Each is the slash command of that name. */
const PICKERS = { model: 'model', effort: 'thought_level' }

export const modesOf = (session: Session): SessionModeState => ({
  currentModeId: session.mode(),
  availableModes: USER_MODES.filter((id) => id === session.mode() || session.mayHaveMode(id)).map((id) => ({
    id,
    name: MODES[id][0],
    description: MODES[id][1],
  })),
})

const instant = (session: Session, name: string) =>
  session.slashCommands.find((each): each is InstantCommand => 'answer' in each && each.names[0] === name)

export async function configOf(session: Session): Promise<SessionConfigOption[]> {
  const pickers = Object.entries(PICKERS).map(async ([id, category]): Promise<SessionConfigOption[]> => {
    const offer = await instant(session, id)?.offer?.('')
    const offered = offer?.options.filter(({ asks }) => !asks) ?? []
    const current = offered.find(({ isCurrent }) => isCurrent) ?? offered[0]
    if (!offer || !current) return []
    const options = offered.map(({ argument, label, detail = null }) => ({
      value: argument,
      name: label,
      description: detail,
    }))
    return [{ type: 'select', id, category, name: offer.title, currentValue: current.argument, options }]
  })
  const others = (await Promise.all(pickers)).flat()
  const { currentModeId, availableModes } = modesOf(session)
  const options = availableModes.map(({ id, ...rest }) => ({ value: id, ...rest }))
  return [
    { type: 'select', id: 'mode', category: 'mode', name: 'Mode', currentValue: currentModeId, options },
    ...others,
  ]
}

export async function configure(session: Session, id: string, value: unknown, signal: AbortSignal): Promise<void> {
  if (id === 'mode') {
    const mode = USER_MODES.find((each) => each === value)
    if (!mode) throw new UserError(`There is no mode "${value}". They are: ${USER_MODES.join(', ')}.`)
    return session.setMode(mode)
  }
  const command = Object.hasOwn(PICKERS, id) && instant(session, id)
  if (!command) throw new UserError(`There is no option "${id}". They are: mode, ${Object.keys(PICKERS).join(', ')}.`)
  if (typeof value !== 'string' || !value) throw new UserError(`The option "${id}" takes one of its listed values.`)
  await command.answer(value, signal)
}

/** Those that change settings or rights only show them here, since a program may be writing the prompts. */
export const commandsOf = (session: Session): AvailableCommand[] =>
  session.slashCommands.flatMap((command) => {
    const { names, summary, argument } = command
    const hint = 'needsUser' in command ? undefined : argument
    if (!hint && argument?.startsWith('<')) return []
    return [{ name: names[0] ?? '', description: summary, ...(hint && { input: { hint } }) }]
  })

export function usageOf(session: Session): SessionUpdate | undefined {
  const { context, spent } = session.status()
  if (!context.window) return undefined
  const cost = spent.unpriced === 0 && { cost: { amount: spent.knownCost, currency: 'USD' } }
  return { sessionUpdate: 'usage_update', used: Math.round(context.used), size: context.window, ...cost }
}
