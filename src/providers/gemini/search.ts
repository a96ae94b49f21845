/** Google's own web search. */
import type { GenerateContentResponse, Tool } from '@google/genai/web'
import type { Searched } from '../../core/search'

/** The Gemini API takes no domains. */
export const SEARCH_TOOL: Tool = { googleSearch: {} }

export function noteSearch({ candidates }: GenerateContentResponse, searched: Searched): void {
  const { groundingChunks = [], webSearchQueries = [] } = candidates?.[0]?.groundingMetadata ?? {}
  searched.searches = Math.max(searched.searches, webSearchQueries.length)
  for (const { web: { uri, title = '', domain } = {} } of groundingChunks) {
    // The link is Google's own redirect, and the title is the page's host.
    const host = domain ?? (/^[\w-]+(\.[\w-]+)+$/.test(title) ? title : undefined)
    if (uri) searched.sources.push({ url: uri, title, host })
  }
}
