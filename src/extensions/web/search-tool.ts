import * as z from 'zod/mini'
import type { Domains, Source } from '../../core/search'
import { oneLine } from '../../core/text'
import type { Tool } from '../../core/tool'
import { defineTool, nonEmpty, optional } from '../../tools/define'
import description from './web-search.md' with { type: 'text' }

const MAX_SOURCES = 10

interface Findings {
  sources: Source[]
  summary?: string
}

export interface Engine {
  /** Who sees the query. */
  host: string
  search(query: string, domains: Domains, signal: AbortSignal): Promise<Findings>
}

function hostOf(domain: string): string {
  const host = URL.parse(`https://${domain.trim().replace(/^(\w+:\/\/)?(\*\.)?/, '')}`)?.hostname
  if (!host) throw new Error(`"${domain}" is not a domain, such as example.com.`)
  return host
}

/** Not every engine filters, so it is done here as well. */
function isWanted({ url, host = URL.parse(url)?.hostname }: Source, { allowed, blocked }: Domains): boolean {
  const covers = (domain: string) => `.${host?.replace(/\.$/, '')}`.endsWith(`.${domain}`)
  return /^https?:\/\//.test(url) && !blocked.some(covers) && (allowed.length === 0 || allowed.some(covers))
}

const describe = ({ title, url, snippet }: Source) =>
  [title && oneLine(title, 200), oneLine(url, 2000), snippet && oneLine(snippet, 500)].filter(Boolean).join('\n')

export const webSearch = (engine: () => Engine): Tool =>
  defineTool({
    name: 'WebSearch',
    description,
    input: () => ({
      query: nonEmpty(),
      allowed_domains: optional(z.array(nonEmpty())),
      blocked_domains: optional(z.array(nonEmpty())),
    }),
    effects: () => [{ kind: 'net', host: engine().host }],
    async run({ query, allowed_domains = [], blocked_domains = [] }, { signal, callId }) {
      const began = performance.now()
      const domains = { allowed: allowed_domains.map(hostOf), blocked: blocked_domains.map(hostOf) }
      const found = await engine().search(query, domains, signal)
      const wanted = found.sources.filter((source) => isWanted(source, domains))
      const sources = [...Map.groupBy(wanted, ({ url }) => url).values()]
        .flatMap((same) => same.slice(0, 1))
        .slice(0, MAX_SOURCES)
      // A summary may draw on a page that was to be left out.
      const summary = found.summary && wanted.length === found.sources.length ? [found.summary] : []
      const links = { tool_use_id: callId, content: sources.map(({ title, url }) => ({ title, url })) }
      return {
        content: [...summary, ...sources.map(describe)].join('\n\n') || 'No results.',
        details: { query, results: [links, ...summary], durationSeconds: (performance.now() - began) / 1000 },
      }
    },
  })
