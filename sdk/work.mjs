/** Whether Latigo still has work. Results cannot be counted: a prompt may join a turn, and a child's report may start one. */
/** @import { SDKMessage } from './types/index.mjs' */
/** @import { News } from './wire.mjs' */

export function trackWork() {
  /** @type {Set<string>} */
  const open = new Set()
  let isBusy = false
  return {
    /** @param {string} uuid */
    expect: (uuid) => void open.add(uuid),
    isDone: () => open.size === 0 && !isBusy,
    /**
     * Returns the frame if it is a message for the program.
     * @type {(news: News) => SDKMessage | undefined}
     */
    take(news) {
      if (news.type === 'command_lifecycle') {
        if (news.state !== 'queued' && news.state !== 'started') open.delete(news.command_uuid)
      } else if (news.type === 'system' && news.subtype === 'session_state_changed') isBusy = news.state !== 'idle'
      else return news
    },
  }
}
