import * as z from 'zod/mini'
import { clip, count, isBlank, numberLines } from '../../core/text'
import type { Hunk, ToolContext } from '../../core/tool'
import { locate } from '../../host/paths'
import { defineTool, nonEmpty, optional } from '../define'
import { notFound, shown } from '../files'
import { diffOf, openTarget, requireEncodable, saveTarget, withoutCR } from './change'
import description from './edit.md' with { type: 'text' }
import { positionsOf, replaceAt } from './replace'

const EXCERPT_LINES = 24

const lineAt = (text: string, position: number) => positionsOf('\n', text.slice(0, position)).length + 1

async function replaced(
  text: string,
  oldText: string,
  newText: string,
  all: boolean,
): Promise<{ text: string; times: number }> {
  const plain = withoutCR(text)
  const positions = positionsOf(oldText, plain)
  const [first] = positions
  if (first === undefined) {
    const { explainMismatch } = await import('./mismatch')
    throw new Error(`old_string was not found, and nothing was changed. ${explainMismatch(plain, oldText)}`)
  }
  // A second match may overlap the first.
  const second = plain.indexOf(oldText, first + 1)
  if (second >= 0 && !all) {
    const places = positions.length > 1 ? positions : [first, second]
    const lines = places.slice(0, 10).map((position) => lineAt(plain, position))
    throw new Error(
      `old_string matches ${places.length} places (lines ${lines.join(', ')}), and nothing was changed. Add neighbouring lines to pick one, or set replace_all.`,
    )
  }
  return { text: replaceAt(text, positions, oldText, newText), times: positions.length }
}

/** The changed lines as they now stand, where they are few, so that the model need not read them again. */
function excerpt(hunks: Hunk[]): string {
  if (hunks.reduce((total, hunk) => total + hunk.newLines, 0) > EXCERPT_LINES) return ''
  const kept = (hunk: Hunk) => hunk.lines.filter((line) => /^[ +]/.test(line)).map((line) => clip(line.slice(1), 200))
  return hunks.map((hunk) => `\n${numberLines(kept(hunk), hunk.newStart)}`).join('\n…')
}

interface Input {
  file_path: string
  old_string: string
  new_string: string
  replace_all?: boolean | undefined
}

async function prepare({ file_path, old_string, new_string, replace_all = false }: Input, context: ToolContext) {
  const target = openTarget(file_path, context)
  const { existing } = target
  const [oldText, newText] = [withoutCR(old_string), withoutCR(new_string)]
  const creates = oldText === ''
  if (!existing && !creates) throw await notFound(target.path, context.cwd)
  if (existing && creates && !isBlank(existing.text))
    throw new Error(`old_string is empty, which creates a file, but ${target.path} already has content.`)
  if (existing && oldText === newText)
    throw new Error('old_string and new_string are the same, line endings aside, so there is nothing to change.')
  requireEncodable(target, oldText, newText)

  const { text, times } =
    existing && !creates ? await replaced(existing.text, oldText, newText, replace_all) : { text: new_string, times: 1 }
  return { target, text, times, creates }
}

export const edit = defineTool({
  name: 'Edit',
  description,
  input: () => ({
    file_path: nonEmpty(),
    old_string: z.string(),
    new_string: z.string(),
    replace_all: optional(z.boolean()),
  }),
  effects: (input, context) => [{ kind: 'write', path: locate(input.file_path, context) }],
  async preview(input, context) {
    const { target, text } = await prepare(input, context)
    return diffOf(target, text)
  },
  async run(input, context) {
    const { old_string, new_string, replace_all = false } = input
    const { target, text, times, creates } = await prepare(input, context)
    const { existing } = target
    const { hunks, ...saved } = await saveTarget(target, text, creates)
    const name = shown(target.path, context.cwd)
    const stale =
      existing?.seen === 'stale' ? ' The file had changed since you last read it, and those changes were kept.' : ''
    return {
      ...saved,
      content: creates
        ? `Created ${name}.`
        : `Edited ${name}${times > 1 ? ` in ${count(times, 'place')}` : ''}.${stale}${excerpt(hunks)}`,
      details: {
        filePath: target.path,
        oldString: old_string,
        newString: new_string,
        originalFile: existing?.text ?? '',
        structuredPatch: hunks,
        userModified: false,
        replaceAll: replace_all,
      },
    }
  },
})
