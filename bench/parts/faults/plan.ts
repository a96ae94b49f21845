/** From a seed to the faults of one run. */
import * as fc from 'fast-check'

/** How often a run may try a request again. Some faults last longer, so that it must give up. */
export const RETRIES = 3
/** Of a run that nothing disturbs, its child's included. */
const REQUESTS = 10

const one = fc.constantFrom
/** It strikes the nth request, and the next ones too if `times` is over 1. */
const atRequest = { request: fc.integer({ min: 1, max: REQUESTS }), times: one(1, 1, 1, 2, 3, RETRIES + 1) }
/** Request 0 is the start of the process. */
const anyTime = { request: fc.nat(REQUESTS) }
const point = one('start', 'first_delta', 'mid_call', 'all_calls')

const fault = fc.oneof(
  fc.record({ kind: one('cut stream'), ...atRequest, point, how: one('cut', 'close', 'streamError') }),
  fc.record({ kind: one('stalled stream'), ...atRequest, point }),
  fc.record({ kind: one('429', '529'), ...atRequest, retryAfter: one('', '0', 'soon') }),
  fc.record({
    kind: one('garbage reply'),
    ...atRequest,
    how: one('page', 'empty', 'noise', 'not JSON', 'other JSON', 'mangled', 'mangled', 'mangled'),
    seed: fc.nat(),
  }),
  fc.record({
    kind: one('dying MCP server'),
    how: one('start', 'list', 'call', 'mid-answer', 'answered', 'garbage', 'hang'),
  }),
  fc.record({ kind: one('full disk'), ...anyTime, pagesLeft: one(0, 0, 1, 2, 3, 5, 8) }),
  fc.record({
    kind: one('signal'),
    ...anyTime,
    signal: one('SIGINT', 'SIGTERM', 'SIGHUP', 'SIGKILL'),
    delayMs: fc.nat(60),
    isRepeated: one(false, false, true),
  }),
)

const plan = fc.record({
  protocol: one('anthropic', 'chat', 'responses', 'gemini'),
  faults: fc.uniqueArray(fault, { minLength: 1, maxLength: 3, selector: ({ kind }) => kind }),
})

type ValueOf<A> = A extends fc.Arbitrary<infer Value> ? Value : never
export type Plan = ValueOf<typeof plan>
export type Fault = ValueOf<typeof fault>
export type ReplyFault = Extract<Fault, { times: number }>

export async function draw<Value>(arbitrary: fc.Arbitrary<Value>, seed: number): Promise<Value> {
  // A generator's first values differ little between neighbouring seeds.
  const [value] = await fc.sample(fc.noBias(arbitrary), { seed: Number(Bun.hash.xxHash32(`${seed}`)), numRuns: 1 })
  return value as Value
}

export const planFor = (seed: number): Promise<Plan> => draw(plan, seed)

export const faultOf = <Kind extends Fault['kind']>({ faults }: Plan, kind: Kind) =>
  faults.find((each): each is Extract<Fault, { kind: Kind }> => each.kind === kind)
