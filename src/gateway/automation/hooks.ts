/** Incoming webhooks. An event is a queued run on disk before its sender is answered. */

import { isUtf8 } from 'node:buffer'
import { UserError } from '../../core/errors'
import { count, formatBytes } from '../../core/text'
import { agentNamed, MAIN_AGENT } from '../configuration'
import type { Gateway, Part } from '../ports'
import { addressFrom } from './address'
import { markedAsData } from './marked'
import { hasRoom, orderRun } from './runs'
import { verify } from './signatures'

/** With the longest prompt, it still fits in a mail. */
const MOST_BYTES = 150_000

const refusal = (status: number, error: string, headers = {}) => Response.json({ error }, { status, headers })

export function startHooks(gateway: Gateway): Part {
  const { config, store } = gateway
  const hooks = new Map(
    Object.entries(config.webhooks).map(([name, { agent = MAIN_AGENT, deliverTo, ...hook }]) => {
      if (!/^[\w-]+$/.test(name))
        throw new UserError(`The webhook "${name}" needs a name that fits in a URL: a to z, digits, - and _.`)
      agentNamed(config, agent)
      return [name, { ...hook, agent, deliverTo: addressFrom(config, deliverTo) }]
    }),
  )

  gateway.receiveHook = (name, headers, body) => {
    const hook = hooks.get(name)
    if (!hook) return refusal(404, 'There is no such webhook.')
    const { secret, prompt, ...terms } = hook
    const [source, now] = [`hook:${name}`, Date.now()]
    const proof = verify(secret, headers, body, now)
    if ('refusal' in proof) return refusal(401, proof.refusal)
    if (body.length > MOST_BYTES) return refusal(413, `The body may have ${formatBytes(MOST_BYTES)}.`)
    if (!isUtf8(body)) return refusal(400, 'The body is not UTF-8 text.')
    const event = /^\w{1,60}$/.exec(headers.get('x-github-event') ?? '')?.[0]
    const payload = `${event ? `X-GitHub-Event: ${event}\n\n` : ''}${new TextDecoder().decode(body)}`

    return store.atomically(() => {
      const isKnown = (mark: string) =>
        store.query('SELECT 1 FROM hook_marks WHERE hook = ? AND mark = ?', name, mark).length > 0
      const isRepeat = proof.marks.some(isKnown)
      if (!isRepeat && !hasRoom(store, source))
        return refusal(429, 'Too many events are waiting. Send it again later.', { 'retry-after': '600' })
      for (const mark of proof.marks) store.query('INSERT OR IGNORE INTO hook_marks VALUES (?, ?)', name, mark)
      if (isRepeat) return Response.json({ isRepeat })
      const run = orderRun(
        store,
        {
          ...terms,
          source,
          key: proof.marks.join(),
          title: `the webhook ${name}`,
          origin: 'webhook',
          prompt: `${prompt}\n\n${markedAsData(`the request that came to the webhook ${name}`, payload)}`,
          isOwners: false,
          purpose: { kind: 'webhook', name },
          isOnlyChance: true,
        },
        now,
      )
      return Response.json({ isRepeat, run }, { status: 202 })
    })
  }
  return {
    health: () => (hooks.size > 0 ? [{ part: 'webhooks', isWell: true, detail: count(hooks.size, 'hook') }] : []),
  }
}
