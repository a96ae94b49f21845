/** The model provider's own search, as a request beside the conversation. */
import { textOf } from '../../../core/content'
import type { ExtraUsage } from '../../../core/entry'
import { providerOf, type Route } from '../../../core/model'
import type { Searched } from '../../../core/search'
import type { Engine } from '../../../extensions/web/search-tool'
import { askAside } from '../../../loop/aside'
import type { Protocol } from '../../../providers/profiles'
import { sidePrompt } from '../../side-prompt'
import type { Host } from '../ports'
import system from './provider.md' with { type: 'text' }

const MAX_OUTPUT = 4000

/** The protocols that have a search, and what one costs beyond its tokens, in US dollars. No reply says. */
const FEES: Partial<Record<Protocol, number>> = { anthropic: 0.01, responses: 0.01, gemini: 0.014 }

export function providerEngine({ lineup, store, charge, warn }: Host): Engine | undefined {
  const { first, routes } = lineup.active()
  const { protocol, isOfficial, baseUrl, profile } = first.endpoint
  const fee = FEES[protocol]
  // A server that speaks the vendor's protocol need not have its search.
  const isVendor = isOfficial && ['anthropic', 'openai', 'google'].includes(profile.name)
  if (fee === undefined || !(store.current.get('webSearch.useProvider') ?? isVendor)) return undefined

  return {
    host: new URL(baseUrl).hostname,
    async search(query, domains, signal) {
      const small = lineup.small(warn)
      const plain = providerOf(small.model.id) === profile.name ? small : routes[0]
      const searched: Searched = { sources: [], searches: 0 }
      const search = { domains, searched }
      const route: Route = { ...plain, stream: (prompt, either) => plain.stream({ ...prompt, search }, either) }
      const withFees = (usage: ExtraUsage) =>
        charge({
          ...usage,
          searches: searched.searches,
          cost: usage.cost === null ? null : usage.cost + fee * searched.searches,
        })

      const prompt = sidePrompt(route, system, [query], MAX_OUTPUT)
      const result = await askAside(route, prompt, { purpose: 'web search', signal, charge: withFees })
      if (result.kind === 'failure') throw new Error(`The search failed: ${result.message}`)
      if (searched.sources.length === 0 && searched.error) throw new Error(`The search failed: ${searched.error}.`)
      // Its words would pass for search results.
      if (searched.sources.length === 0 && searched.searches === 0)
        throw new Error(`${route.model.id} answered without searching, so there are no results.`)
      return { sources: searched.sources, summary: textOf(result.parts, '').trim() }
    },
  }
}
