/** A prompt as a Chat Completions request. */
import type { OpenAI } from 'openai'
import type { Prompt } from '../../core/model'
import type { Connection } from '../endpoint'
import { levelFor } from '../parts'
import { standInTools, withCacheMarks } from './claude'
import { historyEncoder } from './messages'
import { type Quirks, quirksOf } from './quirks'

interface Reasoning {
  reasoning_effort?: OpenAI.ReasoningEffort
  reasoning?: { effort: OpenAI.ReasoningEffort } | { max_tokens: number }
}

type Request = OpenAI.ChatCompletionCreateParams & Reasoning

function reasoningOf({ model, effort, thinkingBudget }: Connection, quirks: Quirks, prompt: Prompt): Reasoning {
  const isRuledOut = thinkingBudget === 0 || (quirks.toolsExcludeReasoning && prompt.tools.length > 0)
  const level = model.reasoningIsOptional && isRuledOut ? 'none' : levelFor(model, effort)
  if (!quirks.reasoningObject) return level ? { reasoning_effort: level } : {}
  // It takes a level or a budget, never both.
  if (level) return { reasoning: { effort: level } }
  return thinkingBudget ? { reasoning: { max_tokens: Math.min(thinkingBudget, prompt.maxOutput - 1) } } : {}
}

export function requestEncoder(connection: Connection): (prompt: Prompt) => Request {
  const { model, endpoint, cacheTtl } = connection
  const quirks = quirksOf(endpoint)
  const isClaude = !!quirks.claudePrefix && model.name.startsWith(quirks.claudePrefix)
  const encodeHistory = historyEncoder(connection, quirks)

  return (prompt) => {
    const { system, maxOutput, stream } = prompt
    const messages = [
      ...(system ? [{ role: 'system' as const, content: system }] : []),
      ...encodeHistory(prompt.messages),
    ]
    const tools = prompt.tools.map(({ name, description, schema }) => ({
      type: 'function' as const,
      function: { name, description, parameters: schema },
    }))
    return {
      model: model.name,
      [quirks.capField]: maxOutput,
      ...reasoningOf(connection, quirks, prompt),
      ...(tools.length > 0 ? { tools } : isClaude && standInTools(messages)),
      messages: isClaude ? withCacheMarks(messages, cacheTtl) : messages,
      ...(stream && { stream, stream_options: { include_usage: true } }),
    }
  }
}
