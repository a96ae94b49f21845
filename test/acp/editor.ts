// An editor that speaks the wire protocol. Whatever it is sent is checked against the schema when the test ends.
import { createInterface } from 'node:readline'
import { MODELS, type Scenario, until } from '../support/scenario'
import { afterThisTest } from '../support/setup'
import { violations } from './schema'

interface Options {
  args?: string[]
  env?: Record<string, string | undefined>
  can?: object
  /** By method. Undefined leaves the request unanswered. */
  on?: Record<string, (params: any) => unknown>
}

export const pick = (optionId: string) => ({ outcome: { outcome: 'selected', optionId } })

export async function openEditor(s: Scenario, { args = [], env = {}, can = {}, on = {} }: Options = {}) {
  const agent = s.start(['acp', '--model', MODELS.anthropic, ...args], { stdin: 'open', env })
  const [heard, said]: [any[], any[]] = [[], []]
  function send(message: object) {
    said.push(message)
    agent.write({ jsonrpc: '2.0', ...message })
  }
  createInterface({ input: agent.child.stdout! }).on('line', (line) => {
    const message = JSON.parse(line)
    heard.push(message)
    const result = 'id' in message ? on[message.method]?.(message.params) : undefined
    if (result) send({ id: message.id, result })
  })
  afterThisTest(() => {
    const problems = violations(heard, said)
    if (problems.length > 0) throw new Error(`The schema objects:\n- ${problems.join('\n- ')}`)
  })

  function request(method: string, params: object): Promise<any> {
    const id = `r${said.length}`
    send({ id, method, params })
    return until(() => heard.find((message) => message.id === id))
  }
  async function result(method: string, params: object): Promise<any> {
    const reply = await request(method, params)
    if (reply.error) throw new Error(`${method}: ${JSON.stringify(reply.error)}`)
    return reply.result
  }
  const paramsOf = (method: string) => heard.filter((each) => each.method === method).map(({ params }) => params)
  const updates = (kind: string, session?: string) =>
    paramsOf('session/update')
      .filter(({ sessionId, update }) => update.sessionUpdate === kind && sessionId === (session ?? sessionId))
      .map(({ update }) => update)

  return {
    agent,
    heard,
    send,
    request,
    result,
    paramsOf,
    updates,
    introduction: await result('initialize', { protocolVersion: 1, clientCapabilities: can }),
    text: (kind = 'agent_message_chunk', session?: string) =>
      updates(kind, session)
        .map(({ content }) => content.text)
        .join(''),
    open: async (more: object = {}): Promise<string> =>
      (await result('session/new', { cwd: s.repo, mcpServers: [], ...more })).sessionId,
    prompt: async (sessionId: string, prompt: string | object[]): Promise<string> => {
      const blocks = typeof prompt === 'string' ? [{ type: 'text', text: prompt }] : prompt
      return (await result('session/prompt', { sessionId, prompt: blocks })).stopReason
    },
  }
}
