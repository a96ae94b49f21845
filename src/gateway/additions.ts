/** What an outfitter adds to a session's options, with all that the earlier ones have added kept. */
import type { PathGuard } from '../core/permission'
import type { SessionOptions, ToolSource } from '../runtime'

export const withTools = (options: SessionOptions, source: ToolSource): SessionOptions => ({
  ...options,
  toolSources: [...(options.toolSources ?? []), source],
})

/** At the end of the system prompt. */
export const withWords = (options: SessionOptions, ...paragraphs: (string | false)[]): SessionOptions => ({
  ...options,
  systemPrompt: {
    ...options.systemPrompt,
    append: [options.systemPrompt.append, ...paragraphs].filter(Boolean).join('\n\n'),
  },
})

/** Of two objections, a denial wins. */
export const withGuard = (options: SessionOptions, guard: PathGuard): SessionOptions => ({
  ...options,
  guard(...use) {
    const earlier = options.guard?.(...use)
    return earlier?.verdict === 'deny' ? earlier : (guard(...use) ?? earlier)
  },
})
