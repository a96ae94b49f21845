import { expect, test } from 'bun:test'
import { runCalls } from '../support/scenario'
import { failed, raw, read } from './file-calls'
import { png } from './png'

const GIF = Buffer.from('47494638396101000100800000000000ffffff2c00000000010001000002024401003b', 'hex')

/** Two by two pixels, uncompressed. */
function bmp() {
  const bytes = Buffer.alloc(70)
  bytes.write('BM')
  for (const [at, value] of Object.entries({ 2: 70, 10: 54, 14: 40, 18: 2, 22: 2, 26: 1 + (24 << 16) }))
    bytes.writeUInt32LE(value, Number(at))
  return bytes
}

test('an image goes as it is, under its real format whatever its name', async () => {
  const small = png(30, 20)
  const images = {
    png: small,
    jpeg: await new Bun.Image(small).jpeg().bytes(),
    webp: await new Bun.Image(small).webp().bytes(),
    gif: GIF,
  }
  const { results } = await runCalls(
    Object.keys(images).map((format) => read(`${format}.png`)),
    { files: Object.fromEntries(Object.entries(images).map(([format, bytes]) => [`${format}.png`, bytes])) },
  )
  expect(results.map((result) => result.images)).toMatchObject(
    Object.entries(images).map(([format, bytes]) => [
      { mediaType: `image/${format}`, data: Buffer.from(bytes).toString('base64') },
    ]),
  )
})

test('an image that is too wide, too heavy or in another format is made to fit', async () => {
  const heavy = png(1250, 1250, { noise: true })
  const { results } = await runCalls(
    ['wide', 'thin', 'heavy', 'bmp'].map((name) => read(name)),
    {
      files: { wide: png(9000, 900), thin: png(9000, 1), heavy, bmp: bmp() },
    },
  )
  expect(results.map((result) => result.images)).toMatchObject([
    [{ mediaType: 'image/png', width: 2000, height: 200 }],
    [{ mediaType: 'image/png', width: 2000, height: 1 }],
    [{ mediaType: 'image/jpeg', width: 1250, height: 1250 }],
    [{ mediaType: 'image/png', width: 2, height: 2 }],
  ])
  expect(heavy.toString('base64').length).toBeGreaterThan(5_000_000)
  expect(results[2]!.images[0]!.data.length).toBeLessThan(5_000_000)
})

test('a fake or broken image is never attached, and the turn goes on', async () => {
  const whole = png(100, 100, { noise: true })
  const files = {
    'page.png': '<html>Not found</html>',
    'junk.png': raw('\x89PNG\r\n\x1a\nthis is no image at all'),
    'cut.png': whole.subarray(0, 1000),
    'cut.jpg': (await new Bun.Image(whole).jpeg().bytes()).subarray(0, 300),
  }
  const { s, run, results } = await runCalls(
    Object.keys(files).map((name) => read(name)),
    { files },
  )
  expect(s.requests[1]!.images).toEqual([])
  expect(results[0]!.text).toBe('1\t<html>Not found</html>')
  expect(results[1]!.text).toMatch(/binary file|cannot be decoded/)
  expect(failed(results).slice(2)).toEqual([true, true])
  expect(results[2]!.text).toContain('cannot be decoded as an image')
  expect(run).toMatchObject({ code: 0, stdout: 'done\n' })
})
