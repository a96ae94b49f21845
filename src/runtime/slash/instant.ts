/** The commands that need no turn. Each is loaded when it is first used. */
import type { CommandInfo, Conversed, InstantCommand, Offer } from '../../core/command'
import type { Workings } from './workings'

interface Module {
  answer(workings: Workings, argument: string, signal: AbortSignal): string | Promise<string>
  offer?(workings: Workings, argument: string): Offer | undefined | Promise<Offer | undefined>
  conversation?(workings: Workings, argument: string): Conversed | undefined
}

type Listed = CommandInfo & Pick<InstantCommand, 'asksModel' | 'needsUser'> & { load(): Promise<Module> }

const LISTED: Listed[] = [
  {
    names: ['model'],
    summary: 'switch the model for this session',
    argument: '[model]',
    load: () => import('./model'),
  },
  { names: ['effort'], summary: 'set how hard the model thinks', argument: '[level]', load: () => import('./effort') },
  {
    names: ['config'],
    summary: 'show or change your settings',
    argument: '[key [value]]',
    needsUser: true,
    load: () => import('./config'),
  },
  {
    names: ['permissions'],
    summary: 'show or change the mode and the rules',
    argument: '[allow|ask|deny|remove RULE | mode MODE | list]',
    needsUser: true,
    load: () => import('./permissions'),
  },
  {
    names: ['sandbox'],
    summary: 'turn the sandbox for commands on or off',
    argument: '[on|off]',
    needsUser: true,
    load: () => import('./sandbox'),
  },
  {
    names: ['add-dir'],
    summary: 'add a working directory for this session',
    argument: '<folder>',
    needsUser: true,
    load: () => import('./add-dir'),
  },
  { names: ['plan'], summary: 'plan first, and change nothing', argument: '[prompt]', load: () => import('./plan') },
  { names: ['status'], summary: 'show the state of this session', load: () => import('./status') },
  { names: ['doctor'], summary: 'check the set-up, and say how to mend it', load: () => import('./doctor') },
  {
    names: ['rename'],
    summary: 'name this session, or have it named',
    argument: '[name]',
    load: () => import('./rename'),
  },
  {
    names: ['export'],
    summary: 'save the conversation as Markdown or HTML',
    argument: '[file]',
    needsUser: true,
    load: () => import('./export'),
  },
  {
    names: ['tasks'],
    summary: 'show or stop agents and background work',
    argument: '[id | stop id]',
    load: () => import('./tasks'),
  },
  {
    names: ['btw'],
    summary: 'ask a side question that stays out of the context',
    argument: '<question>',
    asksModel: true,
    load: () => import('./btw'),
  },
]

export const instantCommands = (workings: Workings): InstantCommand[] =>
  LISTED.map(({ load, ...info }) => ({
    ...info,
    answer: async (argument, signal) => (await load()).answer(workings, argument.trim(), signal),
    offer: async (argument) => (await load()).offer?.(workings, argument.trim()),
    conversation: async (argument) => (await load()).conversation?.(workings, argument.trim()),
  }))
