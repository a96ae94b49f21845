import type { ComponentChildren } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'

const NEAR_PIXELS = 40

/** Stays at its end as it grows, unless the reader has scrolled up. */
export function Feed({ children }: { children: ComponentChildren }) {
  const [frame, content] = [useRef<HTMLElement>(null), useRef<HTMLDivElement>(null)]
  useLayoutEffect(() => {
    const [outer, inner] = [frame.current, content.current]
    if (!outer || !inner) return
    let [isPinned, top] = [true, 0]
    outer.onscroll = () => {
      const isNearEnd = outer.scrollHeight - outer.scrollTop - outer.clientHeight < NEAR_PIXELS
      isPinned = isNearEnd || (isPinned && outer.scrollTop >= top)
      top = outer.scrollTop
    }
    const observer = new ResizeObserver(() => isPinned && outer.scrollTo(0, outer.scrollHeight))
    for (const element of [outer, inner]) observer.observe(element)
    return () => observer.disconnect()
  }, [])
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keys must be able to scroll it
    <section ref={frame} class="feed" aria-label="Conversation" tabIndex={0}>
      <div ref={content} class="stack">
        {children}
      </div>
    </section>
  )
}
