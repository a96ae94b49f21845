/** What the model is told when the user undoes or redoes its work. */
import { type Notice, notice } from '../core/entry'
import { clip, listOf, oneLine } from '../core/text'

const NAMED = 20

const sentence = (lead: string, paths: readonly string[]): string[] =>
  paths.length > 0
    ? [
        `${lead}: ${listOf(
          paths.map((path) => oneLine(path, 200)),
          NAMED,
        )}.`,
      ]
    : []

export interface Outcome {
  /** Paths that were written or deleted. */
  touched: readonly string[]
  /** Paths that stay as they were. */
  kept: readonly string[]
}

export function undoNotice(prompt: string, isRewound: boolean, { touched, kept }: Outcome): Notice {
  const lines = [
    isRewound
      ? 'The user took the conversation back to here, and dropped what came after.'
      : `The user undid your changes to files, from their message ${JSON.stringify(clip(prompt, 100))} on. Make them again only if asked.`,
    ...sentence('Put back as they were', touched),
    ...sentence(
      `Not put back, so they may still hold ${isRewound ? 'work from the dropped part' : 'your changes'}`,
      kept,
    ),
  ]
  return notice('undo', lines.join('\n'))
}

export const redoNotice = ({ touched, kept }: Outcome): Notice =>
  notice(
    'undo',
    [
      'The user undid some of your work, and has now brought it back.',
      ...sentence('Changed again', touched),
      ...sentence('Not brought back', kept),
    ].join('\n'),
  )
