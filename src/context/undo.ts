/** What the model is told when the user undoes, redoes or reviews its work. */
import { type Notice, notice } from '../core/entry'
import { clip, count, listOf, oneLine } from '../core/text'
import type { Hunk } from '../core/view'

const NAMED = 20
const QUOTED_LINES = 60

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

interface Reviewed {
  path: string
  change: 'created' | 'deleted' | 'changed'
  hunk?: Hunk
  note?: string
}

function quoted({ path, change, hunk, note }: Reviewed): string {
  const name = oneLine(path, 200)
  if (!hunk) return `${name}, which you ${change}. ${note ?? ''}`.trimEnd()
  const lines = hunk.lines.slice(0, QUOTED_LINES).map((line) => clip(line, 300))
  const left = hunk.lines.length - lines.length
  const fence = '`'.repeat(Math.max(2, ...(lines.join('\n').match(/`+/g) ?? []).map(({ length }) => length)) + 1)
  return [
    change === 'changed' ? `${name}, from line ${hunk.newStart}:` : `${name}, which you ${change}:`,
    `${fence}diff`,
    ...lines,
    fence,
    ...(left > 0 ? [`(${count(left, 'more line')})`] : []),
  ].join('\n')
}

export const revertNotice = (piece: Reviewed): Notice =>
  notice(
    'review',
    `In a review, the user reverted this change of yours. Make it again only if asked.\n${quoted(piece)}`,
  )

export const commentOn = (piece: Reviewed, text: string): string => `${quoted(piece)}\nMy comment: ${text}`

export const commentsPrompt = (comments: readonly string[]): string =>
  ['I reviewed your changes. Act on each comment below, or answer it if it is a question.', ...comments].join('\n\n')
