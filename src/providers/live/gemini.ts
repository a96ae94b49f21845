import type { Listing } from '../catalog/saved'
import { namesVersion } from '../endpoint'
import { askAt, type Server } from './ask'
import { at, includes, known, named, tokens } from './fields'

export async function gemini(server: Server): Promise<Listing> {
  const { endpoint } = server
  const list = await askAt(server, `${endpoint.baseUrl}${namesVersion(endpoint) ? '' : '/v1'}/models?pageSize=1000`)
  const listing: Listing = new Map()
  for (const [name, entry] of named(at(list, 'models'), 'name')) {
    if (includes(at(entry, 'supportedGenerationMethods'), 'generateContent') === false) continue
    const [window, maxOutput] = [tokens(at(entry, 'inputTokenLimit')), tokens(at(entry, 'outputTokenLimit'))]
    listing.set(name.replace(/^models\//, ''), known({ window, maxOutput }))
  }
  return listing
}
