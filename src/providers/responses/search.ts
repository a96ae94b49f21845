/** OpenAI's own web search. */
import type { OpenAI } from 'openai'
import type { Domains, Searched } from '../../core/search'

type Request = OpenAI.Responses.ResponseCreateParams

export const searchFields = ({ allowed }: Domains): Pick<Request, 'tools' | 'tool_choice' | 'include'> => ({
  tools: [{ type: 'web_search', ...(allowed.length > 0 && { filters: { allowed_domains: allowed } }) }],
  tool_choice: 'required',
  include: ['web_search_call.action.sources'],
})

export function noteSearch(event: OpenAI.Responses.ResponseStreamEvent, searched: Searched): void {
  if (event.type !== 'response.output_item.done') return
  const { item } = event
  if (item.type === 'web_search_call' && item.status === 'failed') searched.error = item.status
  else if (item.type === 'web_search_call' && item.action?.type === 'search') {
    searched.searches++
    searched.sources.push(...(item.action.sources ?? []).flatMap(({ url }) => (url ? { url, title: '' } : [])))
  }
  if (item.type !== 'message') return
  const notes = item.content.flatMap((part) => (part.type === 'output_text' ? (part.annotations ?? []) : []))
  // The pages that it cites come first, and only they have titles.
  searched.sources.unshift(
    ...notes.flatMap((note) => (note.type === 'url_citation' ? { url: note.url, title: note.title } : [])),
  )
}
