/** Checks what the model makes of the memory files. Pure. */

import * as z from 'zod/mini'
import { parseJson } from '../../core/content'
import { UserError } from '../../core/errors'
import { checked } from '../checked'
import type { MemoryFile } from './files'

const LONGEST_FILE = 25_000
const MOST_LOST = 0.25
/** Or no fact in a very short file could be corrected. */
const WORDS_SPARED = 3

const text = z.string().check(z.minLength(1), z.maxLength(LONGEST_FILE))
const notes = z._default(z.array(z.int()), [])
const file = z.object({
  name: z.string().check(z.regex(/^[^./\\\p{C}][^/\\\p{C}]{0,80}\.md$/u, 'It must be a plain name that ends in .md')),
  content: text,
  notes,
})
const skill = z.object({
  name: z.string().check(z.regex(/^[a-z0-9][a-z0-9-]{0,63}$/, 'It takes small letters, digits and -')),
  description: text,
  steps: text,
  notes,
})
const REWRITE = z.object({
  files: z.array(file).check(z.maxLength(20)),
  skills: z._default(z.array(skill).check(z.maxLength(3)), []),
})

export type Rewrite = z.output<typeof REWRITE>

const wordsOf = (text: string) =>
  new Set(
    [...new Intl.Segmenter('en', { granularity: 'word' }).segment(text.toLowerCase())]
      .filter(({ isWordLike }) => isWordLike)
      .map(({ segment }) => segment),
  )

/** Throws with the cause. `shown` are the files that the model was given. */
export function readRewrite(reply: string, shown: readonly MemoryFile[]): Rewrite {
  const rewrite = checked(REWRITE, parseJson(reply.slice(reply.indexOf('{'), reply.lastIndexOf('}') + 1)), 'The reply')
  const written = rewrite.files.map(({ name }) => name.toLowerCase())
  if (new Set(written).size < written.length) throw new UserError('It names a file twice.')
  // Across all of them, since a passage may move to another topic.
  const kept = wordsOf(rewrite.files.map(({ content }) => content).join('\n'))
  for (const { name } of rewrite.files) {
    const old = shown.find((each) => each.name === name)
    const words = wordsOf(old?.text ?? '')
    const lost = words.difference(kept).size
    if (lost > Math.max(WORDS_SPARED, words.size * MOST_LOST))
      throw new UserError(`It would lose ${lost} of the ${words.size} different words in ${name}.`)
  }
  return rewrite
}
