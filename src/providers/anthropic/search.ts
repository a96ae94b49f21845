/** Anthropic's own web search. */
import type { Anthropic } from '@anthropic-ai/sdk'
import type { Domains, Searched } from '../../core/search'

/** The later versions need code execution, which small models lack. It takes one list of domains, not both. */
export const searchTool = ({ allowed, blocked }: Domains): Anthropic.WebSearchTool20250305 => ({
  type: 'web_search_20250305',
  name: 'web_search',
  max_uses: 3,
  ...(allowed.length > 0 ? { allowed_domains: allowed } : blocked.length > 0 && { blocked_domains: blocked }),
})

export function noteSearch(event: Anthropic.RawMessageStreamEvent, searched: Searched): void {
  if (event.type === 'message_delta')
    searched.searches = event.usage?.server_tool_use?.web_search_requests ?? searched.searches
  if (event.type !== 'content_block_start' || event.content_block.type !== 'web_search_tool_result') return
  const { content } = event.content_block
  if (Array.isArray(content)) {
    searched.searches++
    searched.sources.push(...content.map(({ url, title }) => ({ url, title })))
  } else searched.error = content.error_code
}
