// Decides what each request gets: a refusal, or the next step of the script.
import { promptCache, tokensOf } from './cache'
import { countTokens, digest } from './content'
import { prefixTracker } from './prefix'
import type { Failure, Incoming, ModelRequest, Piece, Protocol, ServerOptions, Step, Usage } from './types'

/** A refusal that names a rule is a violation. */
export type Verdict = { refusal: Failure; rule?: string } | { step: Step; usage?: Usage }

const refuse = (rule: string, fault: string | Failure): Verdict => ({
  rule,
  refusal: typeof fault === 'string' ? { status: 400, message: fault } : fault,
})

export function judge(
  protocol: Protocol,
  options: ServerOptions,
  takeStep: (request: ModelRequest) => Promise<Step | undefined>,
) {
  const trackers = new Map<string | undefined, ReturnType<typeof prefixTracker>>()
  const readCache = promptCache(options.now)
  const refusedBodies = new Set<string>()

  async function decide(request: ModelRequest): Promise<Verdict> {
    const prompt = protocol.pieces(request.body)
    const refusal = overLimit(protocol, options, request, prompt)
    if (refusal) return { refusal }

    const step = await takeStep(request)
    if (!step) return refuse('unscripted request', `The script has no step for: ${summary(request)}`)
    const checkPrefix = trackers.get(request.thread) ?? prefixTracker()
    trackers.set(request.thread, checkPrefix)
    // Many children may share a script, and each begins a conversation of its own.
    const isNewChild = !!request.thread && request.text === request.userText
    const change = checkPrefix(prompt, step.breaksPrefix, isNewChild)
    if (change) return refuse('stable prefix', change)
    if (step.status) return { step }

    const output = countTokens(JSON.stringify([step.thinking, step.text, step.calls]))
    const simulated = { ...readCache(request.body, prompt), output }
    const scripted = step.usage && { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, ...step.usage }
    return { step, usage: scripted ?? simulated }
  }

  return async (request: ModelRequest): Promise<Verdict> => {
    const broken = brokenRule(protocol, { ...request, options })
    if (broken) return broken
    const body = digest(JSON.stringify(request.body))
    if (refusedBodies.has(body)) return refuse('no resend after a 400', 'This very request has been refused before')
    const verdict = await decide(request)
    if (('refusal' in verdict ? verdict.refusal : verdict.step).status === 400) refusedBodies.add(body)
    return verdict
  }
}

function brokenRule(protocol: Protocol, request: Incoming): Verdict | undefined {
  for (const [rule, check] of Object.entries(protocol.rules)) {
    const fault = check(request)
    if (fault) return refuse(rule, fault)
  }
}

function overLimit(protocol: Protocol, options: ServerOptions, { body, images }: ModelRequest, prompt: Piece[]) {
  const { window, maxImages, maxOutput } = options
  const cap = body.max_tokens ?? body.max_completion_tokens ?? body.max_output_tokens
  if (window !== undefined && tokensOf(prompt) > window) return protocol.overflow(tokensOf(prompt), window)
  if (maxImages !== undefined && images.length > maxImages) {
    return { status: 400, message: `Too many images: ${images.length} > ${maxImages} maximum` }
  }
  if (maxOutput !== undefined && cap > maxOutput) {
    return { status: 400, message: `max_tokens: ${cap} > ${maxOutput}, the most output tokens that this model allows` }
  }
}

const summary = ({ results, userText }: ModelRequest) =>
  JSON.stringify([...results.map((result) => result.text), userText].filter(Boolean).map((text) => text.slice(-200)))
