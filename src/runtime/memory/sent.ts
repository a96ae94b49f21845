/** Which topic files the model has had. */
import type { Conversation } from '../../core/conversation'
import { digest } from '../../host/digest'

/** A file's name could hold anything, and a topic goes into a tag. */
export const topicFor = (path: string): string => `memory-${digest(path).slice(0, 8)}`

/** Whether the model was sent a topic file, or has read or written it itself. */
export const isKnown = ({ notices, seen }: Conversation, path: string): boolean =>
  notices.has(topicFor(path)) || seen.has(path)
