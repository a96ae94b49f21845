import { createHash } from 'node:crypto'
import { crc32, deflateSync } from 'node:zlib'

const word = (value: number) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex')

function chunk(type: string, data: Uint8Array) {
  const body = Buffer.concat([Buffer.from(type), data])
  return Buffer.concat([word(data.length), body, word(crc32(body))])
}

/** A black picture, or one of noise, which does not compress. */
export function png(width: number, height: number, { noise = false } = {}): Buffer {
  const row = width * 3 + 1
  const size = row * height
  const pixels = noise ? createHash('shake128', { outputLength: size }).digest() : Buffer.alloc(size)
  for (let at = 0; at < size; at += row) pixels[at] = 0 // Each row starts with its filter: none.
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    chunk('IHDR', Buffer.concat([word(width), word(height), Buffer.from([8, 2, 0, 0, 0])])),
    chunk('IDAT', deflateSync(pixels, { level: 1 })),
    chunk('IEND', Buffer.alloc(0)),
  ])
}
