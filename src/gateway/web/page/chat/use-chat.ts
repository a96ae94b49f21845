import { useContext, useState } from 'preact/hooks'
import { textOf } from '../../../../core/content'
import type { Event } from '../../../../core/event'
import { isBlank } from '../../../../core/text'
import type { Frame, Transcript } from '../../../http/shapes'
import { useFrames, useLoaded } from '../net/hooks'
import { url } from '../net/request'
import { Shared } from '../shared'
import { QUIET } from './live'

const SHOWN: Event['kind'][] = ['user', 'assistant', 'tool_start', 'tool_result', 'compact', 'turn_end']

function sessionOf(frame: Frame): string | undefined {
  if ('message' in frame) return frame.message.session
  return 'session' in frame ? frame.session : undefined
}

/** The gateway folds the log into a transcript, and the page adds only what is still being said. */
export function useChat(id: string) {
  const { lives, approvals } = useContext(Shared)
  const [, setSeen] = useState(0)
  const [lastReply, setLastReply] = useState('')
  const transcript = useLoaded<Transcript>(
    url`/api/sessions/${id}`,
    (frame) => sessionOf(frame) === id && (frame.type !== 'event' || SHOWN.includes(frame.event.kind)),
  )
  useFrames((frame) => {
    if (sessionOf(frame) !== id) return
    requestAnimationFrame(() => setSeen(frame.seq))
    if (frame.type === 'activity') transcript.amend((data) => ({ ...data, isWorking: frame.isWorking }))
    if (frame.type !== 'event' || frame.event.kind !== 'assistant') return
    const text = textOf(frame.event.parts).trimEnd()
    if (isBlank(text)) return
    setLastReply(text)
    // So that the streamed text does not vanish while the transcript is on its way.
    transcript.amend((data) => {
      const isThere = data.blocks.some((block) => block.type === 'reply' && block.text === text)
      return isThere ? data : { ...data, blocks: [...data.blocks, { type: 'reply', text }] }
    })
  })
  return {
    transcript,
    lastReply,
    live: lives.get(id) ?? QUIET,
    approvals: approvals.filter(({ session }) => session === id),
  }
}
