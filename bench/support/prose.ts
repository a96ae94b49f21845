/** Made-up text, the same on every run. As in real text, a few words are everywhere and most are rare. */

const VOCABULARY = 50_000
const LATIN = [...'bdfgklmnprstv'].flatMap((consonant) => [...'aeiou'].map((vowel) => consonant + vowel))
const HANGUL = [...'가나다라마바사아자차카타파하고노도로모보소오조']

function spell(number: number, syllables: string[]): string {
  const last = syllables[number % syllables.length] ?? ''
  return number < syllables.length ? last : spell(Math.floor(number / syllables.length), syllables) + last
}

/** The word of this rank in frequency. Every tenth is in Korean letters. */
export const wordAt = (rank: number): string => spell(rank + LATIN.length, rank % 10 === 9 ? HANGUL : LATIN)

/** Returns a function that gives the next `count` words. */
export function proseWriter(): (count: number) => string {
  const words = Array.from({ length: VOCABULARY }, (_, rank) => wordAt(rank))
  let state = 1
  function next(position: number): string {
    state = (state * 48_271) % 0x7fffffff
    const rank = Math.floor(VOCABULARY ** (state / 0x7fffffff)) - 1
    return words[rank] + (position % 12 === 11 ? '\n' : ' ')
  }
  return (count) => Array.from({ length: count }, (_, position) => next(position)).join('')
}
