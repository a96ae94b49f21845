/** The SendMessage tool, which steers a child or resumes it. */
import * as z from 'zod/mini'
import { titleOf } from '../../agents/report'
import description from '../../agents/send-message.md' with { type: 'text' }
import { text } from '../../core/content'
import type { Tool } from '../../core/tool'
import { defineTool, nonEmpty, optional } from '../../tools/define'
import type { Host } from '../extensions/ports'

export const sendMessage = (host: Host): Tool =>
  defineTool({
    name: 'SendMessage',
    description,
    input: () => ({ to: nonEmpty(), message: nonEmpty(), summary: optional(z.string(), 'A few words for the user') }),
    effects: () => [{ kind: 'session' }],
    async run({ to, message }, { callId }) {
      const children = await host.children()
      const { agent, wasRunning } = await children.send(
        to,
        { kind: 'user', origin: 'agent', content: [text(message)] },
        callId,
      )
      const content = `${titleOf(agent)} ${wasRunning ? 'will read it at its next step.' : 'goes on in the background. You will be told when it ends.'}`
      return { content, details: { success: true, message: content, agentId: agent.id } }
    },
  })
