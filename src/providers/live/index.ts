/** What a provider's server says of its models now. */
import type { Traits, Waiting } from '../../core/model'
import { entryFor, type Listing, saveListing } from '../catalog/saved'
import { anthropicRoot, type Endpoint } from '../endpoint'
import { askAt, type Server, Unanswered, type Wanted } from './ask'
import { anthropicTraits, compatibleTraits, loadedWindow } from './entries'
import { at, named } from './fields'
import { gemini } from './gemini'
import { llamacpp } from './llamacpp'
import { lmstudio } from './lmstudio'
import { ollama } from './ollama'

export { Unanswered }

/** A session's start waits for this. */
const SESSION_MS = 3000
const HOSTED_LIST_MS = 10_000

const OWN_ROUTES = { ollama, lmstudio }

/** People reach these servers through `OPENAI_BASE_URL` and `ANTHROPIC_BASE_URL` too. Their lists give them away. */
function recognize(entries: Map<string, unknown>): 'ollama' | 'lmstudio' | 'llamacpp' | undefined {
  const owners = new Set([...entries.values()].map((entry) => at(entry, 'owned_by')))
  if (owners.has('llamacpp')) return 'llamacpp'
  if (owners.has('organization_owner')) return 'lmstudio'
  return entries.size > 0 && entries.keys().every((name) => /:[\w.-]+$/.test(name)) ? 'ollama' : undefined
}

/** What a user's own server says holds only until it restarts, and so is not `isLasting`. */
async function survey(server: Server, wanted?: Wanted): Promise<{ listing: Listing; isLasting?: boolean }> {
  const { profile, protocol, baseUrl, isOfficial } = server.endpoint
  if (profile.listing === 'ollama' || profile.listing === 'lmstudio')
    return { listing: await OWN_ROUTES[profile.listing](server, wanted) }
  if (protocol === 'gemini') return { listing: await gemini(server), isLasting: true }

  const url = protocol === 'anthropic' ? `${anthropicRoot(server.endpoint)}/v1/models?limit=1000` : `${baseUrl}/models`
  const entries = named(at(await askAt(server, url), 'data'), 'id')
  const kind = profile.listing ?? (isOfficial ? undefined : recognize(entries))
  if (kind === 'llamacpp') return { listing: await llamacpp(server, entries, wanted) }
  const own = kind && kind !== 'none' && (await OWN_ROUTES[kind](server, wanted).catch(() => undefined))
  if (own) return { listing: own }

  const listing: Listing = new Map()
  for (const [name, entry] of entries)
    listing.set(name, at(entry, 'type') === 'model' ? anthropicTraits(entry) : compatibleTraits(entry))
  return { listing, isLasting: !kind && !entries.values().some(loadedWindow) }
}

async function surveyAndSave(server: Server, home: string, wanted?: Wanted): Promise<Listing> {
  const { listing, isLasting } = await survey(server, wanted)
  if (isLasting && !server.endpoint.isLocal) saveListing(home, server.endpoint, listing)
  return listing
}

/** It loads no model, and throws `Unanswered`. `home` is Latigo's own folder. */
export const listModels = (endpoint: Endpoint, home: string): Promise<Listing> =>
  surveyAndSave({ endpoint, timeoutMs: endpoint.isLocal ? SESSION_MS : HOSTED_LIST_MS }, home)

/** What the server says of one model. It never throws: the request that follows will name any fault. */
export async function describeModel(
  endpoint: Endpoint,
  name: string,
  home: string,
  /** With this, a server that knows a model's window only once it is loaded is asked to load it. */
  onLoad?: (news: Waiting) => void,
): Promise<Traits | undefined> {
  try {
    return entryFor(await surveyAndSave({ endpoint, timeoutMs: SESSION_MS }, home, { name, onLoad }), name)
  } catch {
    return undefined
  }
}
