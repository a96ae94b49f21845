import { fileTypeFromBuffer } from 'file-type'
import { messageOf } from '../../core/errors'
import { formatBytes } from '../../core/text'
import type { Blobs, ToolOutput } from '../../core/tool'
import { admitImage } from '../../host/image'

interface BinaryFile {
  path: string
  size: number
  start: Uint8Array
  whole(): Uint8Array
}

/** An image is shown. Anything else is only described: raw bytes mean nothing to a model. */
export async function readBinary({ path, size, start, whole }: BinaryFile, blobs: Blobs): Promise<ToolOutput> {
  const type = (await fileTypeFromBuffer(start).catch(() => undefined))?.mime
  if (!type?.startsWith('image/'))
    return {
      content: `${path} is a binary file (${type ?? 'unknown type'}, ${formatBytes(size)}), so its content is not shown.`,
    }
  const image = await admitImage(whole(), blobs).catch((error: unknown) => {
    throw new Error(`${path} starts like ${type}, but cannot be decoded as an image: ${messageOf(error)}`)
  })
  const base64 = blobs.load(image.blob)?.toString('base64')
  return { content: [image], details: { type: 'image', file: { base64, type: image.mediaType, originalSize: size } } }
}
