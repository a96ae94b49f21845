/** Which images to set aside, so that they never make a session unusable. */
import type { Image } from '../core/content'
import type { Message, Repair } from '../core/entry'

// Within every provider's count, and within a 32 MB request once in base64.
const MAX_IMAGES = 100
const MAX_BYTES = 18_000_000

const TOO_MANY = 'The conversation holds more images than a request can, so the oldest were set aside.'

const imagesIn = (messages: readonly Message[]): Image[] =>
  messages.flatMap((message) => ('content' in message ? message.content.filter((part) => part.type === 'image') : []))

const sinceLastReply = (messages: readonly Message[]) =>
  messages.slice(messages.findLastIndex((message) => message.kind === 'assistant') + 1)

const without = (images: Image[], reason: string): Repair => ({
  kind: 'repair',
  reason,
  images: [...new Set(images.map((image) => image.blob))],
})

const fits = (images: Image[], share: number) =>
  images.length <= MAX_IMAGES * share && images.reduce((total, image) => total + image.bytes, 0) <= MAX_BYTES * share

/** Drops the oldest down to half the limit: each repair forfeits the cache, so it should be rare. */
export function fitImages(messages: readonly Message[]): Repair | undefined {
  if (imagesIn(sinceLastReply(messages)).length === 0) return undefined
  const images = imagesIn(messages)
  if (fits(images, 1)) return undefined
  const firstKept = images.findIndex((_, index) => fits(images.slice(index), 0.5))
  return without(images.slice(0, firstKept), TOO_MANY)
}

/** For a server whose limit is lower than ours. The older half goes, so that the model still sees what it asks for. */
export function dropOlderImages(messages: readonly Message[]): Repair | undefined {
  const images = imagesIn(messages)
  const older = images.slice(0, Math.ceil(images.length / 2))
  return older.length > 0 ? without(older, TOO_MANY) : undefined
}

/** Blames the images that the server has not yet accepted, or else all of them. */
export function dropRejectedImages(messages: readonly Message[]): Repair | undefined {
  const fresh = imagesIn(sinceLastReply(messages))
  const suspects = fresh.length > 0 ? fresh : imagesIn(messages)
  return suspects.length > 0 ? without(suspects, 'The model refused an image, so it was set aside.') : undefined
}
