import type { Image } from '../core/content'
import type { Blobs } from '../core/tool'

// The strictest limits of any provider: the side that applies to many images, and 5 MB once in base64.
const MAX_SIDE = 2000
const MAX_BYTES = 3_000_000
const SENDABLE = new Set(['jpeg', 'png', 'gif', 'webp'])

/** Stores an image in a size and format that providers accept. Rejects if the bytes do not decode. */
export async function admitImage(original: Uint8Array, blobs: Blobs): Promise<Image> {
  const within = (side: number) =>
    new Bun.Image(original).resize(side, side, { fit: 'inside', withoutEnlargement: true })
  const store = (bytes: Uint8Array, format: string): Image => ({
    type: 'image',
    mediaType: `image/${format}` as Image['mediaType'],
    blob: blobs.save(bytes),
    bytes: bytes.length,
  })

  const { width, height, format } = await new Bun.Image(original).metadata()
  if (SENDABLE.has(format) && Math.max(width, height) <= MAX_SIDE && original.length <= MAX_BYTES) {
    await within(16).png().bytes() // A sound header says nothing of the pixels behind it.
    return store(original, format)
  }
  if (format !== 'jpeg') {
    const lossless = await within(MAX_SIDE).png().bytes()
    if (lossless.length <= MAX_BYTES) return store(lossless, 'png')
  }
  for (let side = MAX_SIDE; ; side = Math.ceil(side * 0.75)) {
    const lossy = await within(side).jpeg({ quality: 80 }).bytes()
    if (lossy.length <= MAX_BYTES) return store(lossy, 'jpeg')
  }
}
