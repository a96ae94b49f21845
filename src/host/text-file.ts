/** Text files as people save them, in a form that turns back into the very same bytes. */
import { isUtf8 } from 'node:buffer'
import { closeSync, openSync, readSync } from 'node:fs'

type Unicode = 'utf-8' | 'utf-16le' | 'utf-16be'

export interface TextFile {
  /** Without the byte order mark. */
  text: string
  /** `legacy` is any other encoding, held as one character for each byte. Only its ASCII is meaningful. */
  encoding: Unicode | 'legacy'
  bom: boolean
}

/** Undefined if there is more than `limit`. A pipe or a device states no size, and may never end. */
export function readAtMost(path: string, limit: number): Buffer | undefined {
  const [fd, bytes] = [openSync(path, 'r'), Buffer.allocUnsafe(limit + 1)]
  try {
    for (let size = 0; size <= limit; ) {
      const more = readSync(fd, bytes, size, bytes.length - size, null)
      if (more === 0) return bytes.subarray(0, size)
      size += more
    }
    return undefined
  } finally {
    closeSync(fd)
  }
}

/** The encoding that a byte order mark announces. */
function markedEncoding(bytes: Uint8Array): Unicode | undefined {
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return 'utf-8'
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le'
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be'
  return undefined
}

export const decoderFor = (start: Uint8Array): TextDecoder => new TextDecoder(markedEncoding(start) as Bun.Encoding)

/** For reading only: line ends become `\n`, and bytes that make no sense become U+FFFD. */
export const plainText = (bytes: Uint8Array): string => decoderFor(bytes).decode(bytes).replaceAll('\r\n', '\n')

export const looksBinary = (start: Uint8Array): boolean => !markedEncoding(start) && start.subarray(0, 8192).includes(0)

/** Undefined if the bytes are not text that can be changed safely. */
export function decodeText(bytes: Buffer): TextFile | undefined {
  if (looksBinary(bytes)) return undefined
  const marked = markedEncoding(bytes)
  if (marked?.startsWith('utf-16')) {
    if (bytes.length % 2 !== 0) return undefined
    const littleEndian = marked === 'utf-16be' ? Buffer.from(bytes).swap16() : bytes
    return { text: littleEndian.toString('utf16le', 2), encoding: marked, bom: true }
  }
  const bom = marked === 'utf-8'
  const body = bytes.subarray(bom ? 3 : 0)
  return isUtf8(body)
    ? { text: body.toString(), encoding: 'utf-8', bom }
    : { text: body.toString('latin1'), encoding: 'legacy', bom }
}

export function encodeText({ text, encoding, bom }: TextFile): Buffer {
  const mark = bom ? '\uFEFF' : ''
  if (encoding === 'legacy') return Buffer.concat([Buffer.from(mark), Buffer.from(text, 'latin1')])
  const bytes = Buffer.from(mark + text, encoding === 'utf-8' ? 'utf8' : 'utf16le')
  return encoding === 'utf-16be' ? bytes.swap16() : bytes
}
