/** The Agent tool, by which the model starts a child. */
import * as z from 'zod/mini'
import description from '../../agents/agent-tool.md' with { type: 'text' }
import { reportText, titleOf } from '../../agents/report'
import { AGENT_TOOL, ISOLATIONS, type Report } from '../../core/agent'
import { text } from '../../core/content'
import { totalTokens } from '../../core/ledger'
import { EFFORTS, providerOf } from '../../core/model'
import { usageShape } from '../../core/shapes'
import type { Tool } from '../../core/tool'
import { reportFile } from '../../session/children'
import { defineTool, nonEmpty, optional } from '../../tools/define'
import type { Host } from '../extensions/ports'
import { GENERAL_PURPOSE } from './definitions/built-in'
import type { ChildSpec } from './ports'
import { checkMayStart, typeNames } from './role'

const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]{0,63}$/u

const detailsOf = ({ agent, status, text: words, spent, toolUses, ms, worktree }: Report) => ({
  status,
  agentId: agent.id,
  agentType: agent.type,
  content: [text(words)],
  totalTokens: totalTokens(spent.usage),
  totalToolUseCount: toolUses,
  totalDurationMs: ms,
  usage: usageShape(spent.usage),
  ...(worktree && { worktreePath: worktree.path, worktreeBranch: worktree.branch }),
})

export function agentTool(host: Host): Tool {
  const kindOf = (type = GENERAL_PURPOSE) => (type === 'fork' ? type : host.definitions.find(type))

  return defineTool({
    name: AGENT_TOOL,
    aliases: ['Task'],
    description,
    input: () => ({
      description: nonEmpty().check(z.describe('A few words for the user')),
      prompt: nonEmpty(),
      subagent_type: optional(z.string()),
      model: optional(z.string(), '"small" for easy work'),
      effort: optional(z.enum(EFFORTS)),
      run_in_background: optional(z.boolean(), 'You are told when it ends'),
      name: optional(z.string(), 'For SendMessage'),
      isolation: optional(z.enum(ISOLATIONS), 'remote: on request'),
    }),
    effects({ subagent_type, name, model }) {
      const provider = providerOf(host.lineup.active().first.id)
      if (name && !NAME.test(name)) throw new Error('name must be one word, of at most 64 letters, digits, - or _.')
      if (model?.includes('/') && providerOf(model) !== provider)
        throw new Error(`Only the user can send work to another provider than ${provider}. Leave model out.`)
      const kind = kindOf(subagent_type || undefined)
      checkMayStart(host, kind)
      // A rule for any of its names binds.
      return typeNames(kind).map((agent) => ({ kind: 'spawn', agent }))
    },
    async run({ subagent_type, run_in_background, name, model, ...chosen }, { callId, signal }) {
      const definition = kindOf(subagent_type || undefined)
      const spec: ChildSpec = { ...chosen, definition, callId, name: name || undefined, model: model || undefined }
      const children = await host.children()
      if (run_in_background ?? (definition !== 'fork' && definition.background)) {
        const agent = await children.launch(spec)
        return {
          content: `${titleOf(agent)} is running in the background. You will be told when it ends, so do not wait or poll: do other work, or end your reply.`,
          details: {
            status: 'async_launched',
            agentId: agent.id,
            description: agent.description,
            prompt: spec.prompt,
            outputFile: reportFile(host.place, agent.id),
          },
        }
      }
      const report = await children.run(spec, signal)
      return { content: reportText(report), isError: report.status !== 'completed', details: detailsOf(report) }
    },
  })
}
