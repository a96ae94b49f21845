import type { Event } from '../../core/event'
import type { Delta } from '../../core/model'

/** With nobody to watch, a reply need not be drawn word by word, so its deltas are joined until `flush` or the next event. */
export function joinUnwatched(take: (event: Event) => void, isWatched: () => boolean) {
  let held: Delta | undefined
  function flush(): void {
    const delta = held
    held = undefined
    if (delta) take(delta)
  }
  return {
    flush,
    take(event: Event): void {
      if (event.kind !== 'delta' || isWatched()) {
        if (event.kind !== 'agent_event') flush()
        take(event)
      } else if (held?.index === event.index) held.text += event.text
      else {
        flush()
        // Thinking is shown by how long it took, which would be lost.
        if (event.type !== 'thinking') held = { ...event }
      }
    },
  }
}
