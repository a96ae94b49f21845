import { expect, test } from 'bun:test'
import { seeded } from '../../../evals/random'
import { fits as fitsIrc, linesOf } from '../../../src/gateway/channels/irc/text'
import { split } from '../../../src/gateway/channels/split'

const within = (limit: number) => (text: string) => text.length <= limit
const FAMILY = '👨‍👩‍👧‍👦'

test('a cut falls at a paragraph, else a line, else a word, else a grapheme', () => {
  const parts = (text: string) => [...split(text, within(24))]
  expect(parts('one two three\n\nfour\nfive six')).toEqual(['one two three', 'four\nfive six'])
  expect(parts('one two three\nfour five six')).toEqual(['one two three', 'four five six'])
  expect(parts('one two three four fivesix')).toEqual(['one two three four', 'fivesix'])
  expect(parts(FAMILY.repeat(3))).toEqual([FAMILY.repeat(2), FAMILY])
  expect(parts('```py\nif a:\n    b()\n    c()\n```')).toEqual(['```py\nif a:\n    b()\n```', '```py\n    c()\n```'])
  expect(parts(' \n')).toEqual([])
  expect(parts(`e${'\u0301'.repeat(30)}`).map(({ length }) => length)).toEqual([24, 7])
  expect(() => [...split('a', () => false)]).toThrow('not even one character')
})

/** Each character that is not white space, with the line that opened its code block. It throws on an open block. */
function reading(markdown: string): string[] {
  let opener = ''
  const read = markdown.split('\n').flatMap((line) => {
    if (opener ? line === /^[`~]+/.exec(opener)?.[0] : /^(```|~~~)/.test(line)) {
      opener = opener ? '' : line
      return []
    }
    return [...new Intl.Segmenter().segment(line)].flatMap(({ segment }) => (segment.trim() ? opener + segment : []))
  })
  if (opener) throw new Error(`Left open: ${markdown}`)
  return read
}

test('whatever the text and the limit, each part fits, and no grapheme is lost, broken or moved into or out of code', () => {
  for (let seed = 1; seed <= Number(process.env.LATIGO_TEST_RUNS ?? 200); seed++) {
    const { int, pick } = seeded(seed)
    const some = (most: number, make: () => string, glue: string) =>
      Array.from({ length: int(1, most) }, make).join(glue)
    const word = () => pick(['a', 'word', '<&>', '日本語', FAMILY, 'e\u0301', '🇩🇪', 'a```b', 'x'.repeat(90)])
    const line = () => pick(['', '', '  ']) + some(12, word, pick([' ', ' ', '']))
    const code = (marker: string) => {
      const body = some(8, () => pick([line(), line(), '', marker.length > 3 ? '```' : line()]), '\n')
      return `${marker}${pick(['', 'ts'])}\n${body}\n${marker}`
    }
    const text = some(
      8,
      () => (int(0, 2) ? some(4, line, '\n') : code(pick(['```', '~~~', '````']))),
      pick(['\n', '\n\n']),
    )
    const limit = int(50, 450)
    const fits = pick([
      within(limit),
      (part: string) => Buffer.byteLength(part.replace(/[<&>]/g, '&amp;')) <= limit,
      fitsIrc,
    ])
    const parts = [...split(text, fits)]
    expect({ seed, unfit: parts.filter((part) => !fits(part) || !part.trim()) }).toEqual({ seed, unfit: [] })
    expect({ seed, read: parts.flatMap(reading).join('|') }).toEqual({ seed, read: reading(text).join('|') })
    const isShort = (line: string) => Buffer.byteLength(line) <= 350
    if (fits === fitsIrc) expect(parts.flatMap(linesOf)).toEqual(expect.arrayContaining(linesOf(text).filter(isShort)))
  }
})
