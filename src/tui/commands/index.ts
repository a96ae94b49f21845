/** The commands that the terminal runs itself. With the session's own, they are what `/` offers. */
import { answersTo, type CommandInfo, SKILL_PREFIX, usedWith } from '../../core/command'
import { UserError } from '../../core/errors'
import { count, listOf, oneLine } from '../../core/text'
import type { Session, SessionOptions } from '../../runtime'
import { transcript } from '../chat/transcript'
import { remark } from '../remark'
import type { App, ScreenCommand } from './app'
import { runInstantly } from './instant'

export type { App }

/** Jobs and tasks end with their session, so the user may rather stay. Returns whether it was left. */
async function leaveFor(next: SessionOptions, { session, display, switchTo }: App): Promise<boolean> {
  const tasks = session.tasks()
  const running = [...session.status().jobs, ...tasks].map(({ description }) => oneLine(description, 40))
  const menu = {
    title: `Leaving this session stops ${count(running.length, `background ${tasks.length > 0 ? 'task' : 'job'}`)}: ${listOf(running, 3)}`,
    options: [
      { label: 'Stay', value: false },
      { label: 'Stop and leave', value: true },
    ],
  }
  if (running.length > 0 && !(await display.choose(menu))?.value) return false
  // These two flags were for the start.
  await switchTo({ ...next, resumeAt: undefined, setup: undefined })
  return true
}

const SCREEN_COMMANDS: ScreenCommand[] = [
  {
    names: ['help'],
    summary: 'list the keys and the commands',
    open: async (app) => app.feed.print((await import('./help')).help(commandsOf(app.session), app.display)),
  },
  {
    names: ['rewind'],
    summary: 'go back to an earlier prompt: the files, the conversation or both',
    needsIdle: true,
    open: async (app) => (await import('../dialogs/rewind')).rewind(app),
  },
  {
    names: ['undo'],
    summary: 'reverse the last turn, after a preview',
    needsIdle: true,
    open: async (app) => (await import('../dialogs/rewind')).undo(app),
  },
  {
    names: ['redo'],
    summary: 'reverse the last undo or rewind',
    needsIdle: true,
    open: async (app) => (await import('../dialogs/rewind')).redo(app),
  },
  {
    names: ['diff'],
    summary: "review the agent's changes hunk by hunk: keep, revert or comment",
    needsIdle: true,
    open: async (app) => (await import('../dialogs/review')).review(app),
  },
  {
    names: ['resume'],
    summary: 'carry on another session',
    argument: '[id or name]',
    needsIdle: true,
    async open(app, argument) {
      const { options, display, session } = app
      const key = argument || (await (await import('../dialogs/resume')).pickSession(options, display, session.id))
      if (key) await leaveFor({ ...options, session: { from: { key }, isEphemeral: options.session.isEphemeral } }, app)
    },
  },
  {
    names: ['branch', 'fork'],
    summary: 'carry on in a copy of this session, and leave the original as it is',
    argument: '[name]',
    needsIdle: true,
    async open(app, name) {
      const { options, display, session } = app
      if (!session.isStored()) throw new UserError('There is no stored conversation to branch from.')
      const { model, effort, mode, folders } = session.status()
      const choice = { from: { key: session.id }, fork: true, name: name.normalize() || undefined }
      const copy = {
        ...options,
        session: choice,
        model: model.id,
        effort,
        permissionMode: mode,
        extraFolders: [...folders],
      }
      if (await leaveFor(copy, app)) display.print(remark('This is the copy. /resume goes back to the original.'))
    },
  },
  {
    names: ['transcript'],
    summary: 'show the whole conversation, unfolded, with search',
    open: (app) => app.display.page(transcript(app)),
  },
  {
    names: ['copy'],
    summary: 'copy the last reply, or one of its code blocks',
    open: async (app) => (await import('./copy')).copy(app),
  },
  {
    names: ['theme'],
    summary: 'choose the colours',
    argument: '[theme]',
    open: async (app, name) => (await import('./theme')).chooseTheme(app, name),
  },
  { names: ['exit', 'quit'], summary: 'leave, and print the command that resumes', open: ({ exit }) => exit() },
]

export function commandsOf(session: Session): CommandInfo[] {
  const all: CommandInfo[] = [...SCREEN_COMMANDS, ...session.slashCommands]
  const taken = new Set(all.flatMap(({ names, isSkill }) => (isSkill ? [] : names)))
  const reachable = (name: string) => (taken.has(name) ? SKILL_PREFIX + name : name)
  return all
    .map((command) => (command.isSkill ? { ...command, names: command.names.map(reachable) } : command))
    .sort((a, b) => (a.names[0] ?? '').localeCompare(b.names[0] ?? '', 'en'))
}

/** What runs the text at once. Undefined for whatever goes through the session's queue. */
export function findOwnCommand(text: string, app: App): (() => Promise<unknown>) | undefined {
  const [, name = '', argument = ''] = /^\s*\/(\S+)\s*(.*?)\s*$/s.exec(text) ?? []
  const isNamed = (command: CommandInfo) => answersTo(command, name)
  const listed = app.session.slashCommands.find(isNamed)
  const ofSession = listed && usedWith(listed, argument)
  const command = SCREEN_COMMANDS.find(isNamed) ?? (ofSession && 'answer' in ofSession ? ofSession : undefined)
  if (!command && !ofSession && /^[a-z][\w:-]*$/.test(name) && !argument)
    return () => Promise.reject(new UserError(`There is no command /${name}. Type / to see them all.`))
  if (!command) return undefined
  return async () => {
    if (argument && !command.argument) {
      app.display.refill(text)
      throw new UserError(`/${name} takes no argument. If this was a prompt, start it with another word.`)
    }
    if ('answer' in command) return runInstantly(command, argument, app)
    if (command.needsIdle && app.work())
      throw new UserError(
        `/${name} must wait until the agent stops. ${app.display.keyFor('chat:cancel')} interrupts it.`,
      )
    return command.open(app, argument)
  }
}
