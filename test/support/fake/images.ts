// Reads an image's real format and size from its bytes, independently of the code under test.
import type { Image } from './types'

type Header = { mediaType: string; width: number; height: number }

export function toImage(mediaType: string, data: string): Image {
  const { width = 0, height = 0 } = sniff(data) ?? {}
  return { mediaType, data, width, height }
}

export function imageFormatFault({ mediaType, data }: Image): string | undefined {
  const actual = sniff(data)?.mediaType
  if (!actual) return 'Could not process image: it is not a JPEG, PNG, GIF or WebP file'
  if (actual !== mediaType) return `The image was sent as ${mediaType}, but it appears to be ${actual}`
}

function sniff(base64: string): Header | undefined {
  const bytes = Buffer.from(base64, 'base64')
  const magic = bytes.toString('latin1', 0, 16)
  try {
    if (magic.startsWith('\x89PNG\r\n\x1a\n')) return header('png', bytes.readUInt32BE(16), bytes.readUInt32BE(20))
    if (/^GIF8[79]a/.test(magic)) return header('gif', bytes.readUInt16LE(6), bytes.readUInt16LE(8))
    if (magic.startsWith('\xff\xd8\xff')) return jpeg(bytes)
    if (/^RIFF.{4}WEBP/s.test(magic)) return webp(bytes, magic.slice(12))
  } catch {
    // The file ends inside its header, so it is no image.
  }
}

const header = (format: string, width: number, height: number) => ({ mediaType: `image/${format}`, width, height })

function jpeg(bytes: Buffer): Header {
  // Markers C0 to CF start a frame, apart from three that hold tables.
  const startsFrame = (marker: number) => marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker)
  let at = 2
  while (!startsFrame(bytes.readUInt8(at + 1))) at += 2 + bytes.readUInt16BE(at + 2)
  return header('jpeg', bytes.readUInt16BE(at + 7), bytes.readUInt16BE(at + 5))
}

function webp(bytes: Buffer, chunk: string): Header | undefined {
  if (chunk === 'VP8 ') return header('webp', bytes.readUInt16LE(26) & 0x3fff, bytes.readUInt16LE(28) & 0x3fff)
  if (chunk === 'VP8X') return header('webp', bytes.readUIntLE(24, 3) + 1, bytes.readUIntLE(27, 3) + 1)
  if (chunk !== 'VP8L') return
  const sides = bytes.readUInt32LE(21)
  return header('webp', (sides & 0x3fff) + 1, ((sides >> 14) & 0x3fff) + 1)
}
