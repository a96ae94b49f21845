// An ACP agent that plays the moves in its prompt: a JSON list, on a line of its own. It notes what it hears in ../heard.
import { spawn } from 'node:child_process'
import { appendFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Readable, Writable } from 'node:stream'
import { agent, ndJsonStream, PROTOCOL_VERSION, RequestError } from '@agentclientprotocol/sdk'

const [notes, trait] = process.argv.slice(2)
const note = (news: object) => appendFileSync(join(notes, 'heard'), `${JSON.stringify(news)}\n`)
const forever = () => new Promise<never>(() => setInterval(() => {}, 1000))
const cancelled = Promise.withResolvers<void>()
const KINDS = ['allow_always', 'reject_always', 'allow_once', 'reject_once']
const CAPABILITIES: Record<string, object> = {
  resumes: { sessionCapabilities: { resume: {} } },
  loads: { loadSession: true },
}
const chunk = (text: string) => ({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } }) as const

agent()
  .onRequest('initialize', () => ({ protocolVersion: PROTOCOL_VERSION, agentCapabilities: CAPABILITIES[trait] ?? {} }))
  .onRequest('session/new', ({ params }) => {
    if (trait === 'signed-out') throw RequestError.authRequired()
    note({ pid: process.pid, env: process.env, cwd: params.cwd })
    return { sessionId: 'one' }
  })
  .onRequest('session/resume', ({ params }) => {
    note({ resumed: params.sessionId })
    return {}
  })
  .onRequest('session/load', async ({ params: { sessionId }, client }) => {
    note({ resumed: sessionId })
    await client.notify('session/update', { sessionId, update: chunk('replayed') })
    return {}
  })
  .onNotification('session/cancel', () => cancelled.resolve())
  .onRequest('session/prompt', async ({ params: { sessionId, prompt }, client }) => {
    const { text } = prompt[0] as { text: string }
    const update = (update: any) => client.notify('session/update', { sessionId, update })
    note({ prompt: text })
    const written = /^\[.*\]$/m.exec(text)?.[0] ?? '[{"say":"no moves"}]'
    const moves = written.replaceAll('<its key>', process.env.ANTHROPIC_API_KEY ?? '')
    for (const [at, move] of JSON.parse(moves).entries()) {
      const toolCallId = `call${at}`
      if (move.say) await update(chunk(move.say))
      if (move.call) await update({ sessionUpdate: 'tool_call', toolCallId, title: 'a call', ...move.call })
      if (move.asks) {
        const options = (move.options ?? KINDS).map((kind: string) => ({ kind, optionId: kind, name: kind }))
        const { outcome } = await client.request('session/request_permission', {
          sessionId,
          toolCall: { toolCallId },
          options,
        })
        const answer = outcome.outcome === 'selected' ? outcome.optionId : outcome.outcome
        note({ answer })
        if (answer === 'cancelled' && !move.options) return { stopReason: 'cancelled' }
        if (answer !== 'allow_once') continue
      }
      if (move.requests)
        await client
          .request(move.requests, { sessionId, path: join(process.cwd(), 'toy'), command: 'true' })
          .catch(({ code }) => note({ error: code }))
      if (move.write)
        note({
          wrote: await Promise.try(() => writeFileSync(move.write, 'new')).then(
            () => true,
            () => false,
          ),
        })
      if (move.call)
        await update({ sessionUpdate: 'tool_call_update', toolCallId, status: 'completed', rawOutput: 'its output' })
      if (move.cost)
        await update({ sessionUpdate: 'usage_update', used: 1, size: 2, cost: { amount: move.cost, currency: 'USD' } })
      if (move.until) while (!(await Bun.file(move.until).exists())) await Bun.sleep(10)
      if (move.isDeaf) {
        process.on('SIGTERM', () => {})
        note({ sleeper: spawn('sleep', ['600'], { detached: true }).pid })
        await forever()
      }
      if (move.floods) for (;;) await update(chunk('x'.repeat(100_000)))
      if (move.dies) {
        console.error(move.dies)
        process.exit(3)
      }
      if (move.stop) return { stopReason: move.stop }
    }
    return { stopReason: 'end_turn' }
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as any))
