/** What counts as a word, for the index and for a query alike. SQLite only splits what it is given at the spaces. */

/** Scripts that put no space between words, or none ahead of a particle. Each character is indexed as a word. */
const UNSPACED = String.raw`[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`
const EACH_UNSPACED = new RegExp(UNSPACED, 'gu')
const BREAK_IN_UNSPACED = new RegExp(`(?<=${UNSPACED}) (?=${UNSPACED})`, 'gu')
/** Stands for such a break, so that the end of one word and the start of the next do not make a match. */
const BREAK = '¦'
const NON_WORD = /[^\p{L}\p{N}\p{M}]+/gu
const NON_ASCII = /[^\0-\x7f]/
/** Shorter ones start so many words that the matches would mean nothing. */
const SHORTEST_PREFIX = 3
const UNDECOMPOSED: Record<string, string> = { ø: 'o', ł: 'l', đ: 'd', ς: 'σ' }

/** Without case, accents or width. Other marks stay, since in kana or Devanagari they make another letter. */
export const folded = (text: string): string =>
  NON_ASCII.test(text)
    ? text
        .normalize('NFKD')
        .replace(/[\u0300-\u036f]|\p{Variation_Selector}/gu, '')
        .toUpperCase()
        .toLowerCase()
        .replace(/[øłđς]/g, (letter) => UNDECOMPOSED[letter] ?? letter)
        .normalize()
    : text.toLowerCase()

const spaced = (text: string) =>
  folded(text).replace(NON_WORD, ' ').replace(BREAK_IN_UNSPACED, ` ${BREAK} `).replace(EACH_UNSPACED, ' $& ')

/** SQLite's `ascii` tokenizer treats ASCII just as `spaced` does, and faster. */
export const indexable = (text: string): string => (NON_ASCII.test(text) ? spaced(text) : text)

export interface Query {
  /** For FTS5's MATCH. */
  expression: string
  /** One for each term, to find it in `folded` text. */
  patterns: RegExp[]
}

/** Every term must match, and the words of one term, such as `a.ts`, in a row. Undefined if there are no words. */
export function parseQuery(text: string): Query | undefined {
  const terms = [...new Set(text.split(/\s+/))].map((term) => spaced(term).match(/[^ ]+/g)).filter((words) => !!words)
  if (terms.length === 0) return undefined
  // Words hold no punctuation, so neither syntax needs any escape.
  const phrase = (words: string[]) => `"${words.join(' ')}"${(words.at(-1) ?? '').length < SHORTEST_PREFIX ? '' : '*'}`
  const pattern = (words: string[]) => {
    const start = /^\w/.test(words[0] ?? '') ? '(?<![a-z0-9])' : ''
    return new RegExp(start + words.filter((word) => word !== BREAK).join(String.raw`[^\p{L}\p{N}]*`), 'u')
  }
  return { expression: terms.map(phrase).join(' '), patterns: terms.map(pattern) }
}
