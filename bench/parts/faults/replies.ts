/** Spoils the reply that the model would have given. */
import * as fc from 'fast-check'
import { mutated } from '../../../test/fuzz/mutate'
import { anthropic } from '../../../test/support/fake/anthropic/protocol'
import { chat } from '../../../test/support/fake/chat/protocol'
import { gemini } from '../../../test/support/fake/gemini/protocol'
import { responses } from '../../../test/support/fake/responses/protocol'
import type { ModelRequest, Step } from '../../../test/support/fake/types'
import { draw, type Plan, type ReplyFault } from './plan'

const PROTOCOLS = { anthropic, chat, responses, gemini }
const USAGE = { input: 1000, output: 10, cacheRead: 0, cacheWrite: 0 }

/** A real stream with one event lost, doubled or of the wrong shape. No thinking, whose signature only a server can check. */
function mangled(protocol: Plan['protocol'], { thinking, ...step }: Step, body: unknown, seed: number) {
  const frames = PROTOCOLS[protocol].stream({ step, body, usage: USAGE, serial: 9000 + (seed % 1000) })
  const events = frames
    .map(({ data }) => data)
    .join('')
    .split(/(?<=\n\r?\n)/)
  const changes = events.flatMap((event, at) => {
    const put = (...others: string[]) => events.toSpliced(at, 1, ...others).join('')
    const [json] = /\{.*\}/.exec(event) ?? []
    const reshaped = json && mutated(JSON.parse(json)).map((value) => put(event.replace(json, JSON.stringify(value))))
    return [fc.constantFrom(put(), put(event, event)), ...(reshaped ? [reshaped, reshaped, reshaped] : [])]
  })
  return fc.oneof(...changes)
}

export async function spoil(fault: ReplyFault, plan: Plan, step: Step, { body }: ModelRequest): Promise<Step> {
  if ('retryAfter' in fault)
    return { status: Number(fault.kind), headers: fault.retryAfter ? { 'retry-after': fault.retryAfter } : {} }
  if ('point' in fault) {
    const point = step.calls || fault.point === 'start' ? fault.point : 'first_delta'
    if (!('how' in fault)) return { ...step, stall: point }
    return { ...step, [fault.how]: point }
  }
  if (fault.how === 'page') return { status: 200, body: '<html><body>Sign in to this network</body></html>' }
  const bodies = {
    empty: () => fc.constant(''),
    noise: () => fc.string({ unit: 'binary', minLength: 200, maxLength: 400 }),
    'not JSON': () => fc.constant('event: message_start\ndata: {"type": "mess\n\n'),
    'other JSON': () => fc.json({ maxDepth: 2 }).map((json) => `event: message_start\ndata: ${json}\n\n`),
    mangled: () => mangled(plan.protocol, step, body, fault.seed),
  }
  const garbage = await draw(bodies[fault.how](), fault.seed)
  return { status: 200, headers: { 'content-type': 'text/event-stream' }, body: garbage }
}
