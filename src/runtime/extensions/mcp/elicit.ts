/** A server's question goes to the hooks, then to the user, and the answer past the hooks again. */
import { isObject, type JsonObject } from '../../../core/content'
import { ELICITATION, type Elicitation, type Elicited } from '../../../core/mcp'
import type { Host } from '../ports'

function elicitedIn({ action, content }: JsonObject = {}): Elicited | undefined {
  if (action === 'accept') return { action, ...(isObject(content) && { content }) }
  return action === 'decline' || action === 'cancel' ? { action } : undefined
}

async function usersAnswer({ options, gate, warn }: Host, asked: Elicitation, signal: AbortSignal): Promise<Elicited> {
  const reason = `MCP server ${asked.mcp_server_name} asked the user something`
  const ask = options.link?.elicit ?? options.ask
  if (!ask || gate.policy().neverAsk || gate.mode() === 'dontAsk') {
    warn(`${reason}. This run asks no questions, so Latigo declined.`)
    return { action: 'decline' }
  }
  if (signal.aborted) return { action: 'cancel' }
  const question = {
    callId: crypto.randomUUID(),
    tool: ELICITATION,
    input: asked,
    reason,
    findings: [],
    suggestions: [],
  }
  const answer = await ask(question, signal)
  return (answer.verdict === 'allow' && elicitedIn(answer.input)) || { action: signal.aborted ? 'cancel' : 'decline' }
}

export async function elicit(host: Host, asked: Elicitation, signal: AbortSignal): Promise<Elicited> {
  const { mcp_server_name, mode } = asked
  async function hooksOn(event: string, fields: JsonObject): Promise<Elicited | undefined> {
    const { blocked, specific } = await host.fireHooks(event, mcp_server_name, fields, signal)
    return blocked === undefined ? elicitedIn(specific) : { action: 'decline' }
  }
  const answer = (await hooksOn('Elicitation', asked)) ?? (await usersAnswer(host, asked, signal))
  return (await hooksOn('ElicitationResult', { mcp_server_name, mode, ...answer })) ?? answer
}
