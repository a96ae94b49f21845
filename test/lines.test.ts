import { expect, test } from 'bun:test'
import { linesIn } from '../src/core/lines'

test('lines are the same wherever the bytes are cut, and a long one costs no other', async () => {
  const bytes = Buffer.from('añb\n\ntoo long\nfits\nend')
  for (let size = 1; size <= bytes.length; size++) {
    async function* chunks() {
      for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size)
    }
    const lines = await Array.fromAsync(linesIn(chunks(), 4), ({ text, isTooLong }) => (isTooLong ? null : text))
    expect(lines).toEqual(['añb', '', null, 'fits', 'end'])
  }
})
