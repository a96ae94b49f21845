/** The pieces of a script that are judged one by one. */
import type { Folders } from './folders'
import type { Arg } from './words'

export interface CommandPart {
  kind: 'command'
  words: [Arg, ...Arg[]]
  /** Variables set for it that could change what it does. */
  variables: Arg[]
  folders: Folders
  /** It only runs another command, which is judged in its place. */
  isWrapper: boolean
  /** The outermost wrapper's words, which a rule may spell out in full. */
  wrappedIn: Arg[] | undefined
}

export interface RedirectPart {
  kind: 'redirect'
  access: 'read' | 'write'
  target: Arg
  folders: Folders
}

export interface DoubtPart {
  kind: 'doubt'
  /** `unsure`: no pattern may allow it. `hidden`: it could also be running any command at all. */
  level: 'unsure' | 'hidden'
  text: string
  why: string
}

export type Part = CommandPart | RedirectPart | DoubtPart
