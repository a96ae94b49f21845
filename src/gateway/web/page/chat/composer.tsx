import type { ComponentChild } from 'preact'
import { useRef, useState } from 'preact/hooks'
import { isBlank } from '../../../../core/text'
import type { NewMessage } from '../../../http/shapes'
import { useAction } from '../net/hooks'
import { focusContent, Problem } from '../parts/basics'

interface Props {
  /** Names the draft, which outlasts a change of view and a reload. */
  place: string
  /** At the left of the buttons. */
  children: ComponentChild
  send(message: NewMessage): Promise<unknown>
  /** Given while a turn runs. */
  interrupt?: (() => Promise<unknown>) | undefined
}

/** `randomUUID` is missing over plain HTTP, except on loopback. */
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join('-')

export function Composer({ place, children, send, interrupt }: Props) {
  const [text, setText] = useState(sessionStorage.getItem(place) ?? '')
  const field = useRef<HTMLTextAreaElement>(null)
  /** The same text sent again after a failure has the same key, so it cannot run twice. */
  const attempt = useRef<NewMessage>({ text: '' })
  const [sending, stopping] = [useAction(), useAction()]

  function write(draft: string): void {
    setText(draft)
    if (draft) sessionStorage.setItem(place, draft)
    else sessionStorage.removeItem(place)
  }

  function submit(event: Event): void {
    event.preventDefault()
    const sent = field.current?.value ?? ''
    if (isBlank(sent)) return
    void sending.run(async () => {
      if (attempt.current.text !== sent) attempt.current = { text: sent, key: newKey() }
      await send(attempt.current)
      attempt.current = { text: '' }
      // More may have been typed meanwhile.
      const draft = sessionStorage.getItem(place) ?? ''
      write(draft.startsWith(sent) ? draft.slice(sent.length) : draft)
    })
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.isComposing) return
    if (event.key === 'Escape' && interrupt) void stopping.run(interrupt)
    // A phone has no Shift+Enter, so there Enter makes a new line.
    if (event.key === 'Enter' && !event.shiftKey && !matchMedia('(pointer: coarse)').matches) submit(event)
  }

  return (
    <form class="composer stack" onSubmit={submit}>
      <Problem text={sending.problem ?? stopping.problem} />
      <textarea
        ref={field}
        aria-label="Message"
        placeholder={interrupt ? 'Steer the agent while it works' : 'Give the agent a task'}
        value={text}
        onInput={({ currentTarget }) => write(currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <div class="row">
        <div class="grows">{children}</div>
        {interrupt && (
          <button
            type="button"
            aria-disabled={stopping.isBusy}
            onClick={() => stopping.run(interrupt).then(focusContent)}
          >
            Stop
          </button>
        )}
        <button type="submit" class="primary" aria-disabled={sending.isBusy || isBlank(text)}>
          {interrupt ? 'Steer' : 'Send'}
        </button>
      </div>
    </form>
  )
}
