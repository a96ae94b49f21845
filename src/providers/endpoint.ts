/** Where a provider is, and what an adapter is given to reach it. */
import type { CacheTtl } from '../core/cache'
import { type Env, variable } from '../core/env'
import { UserError } from '../core/errors'
import type { Effort, Model, Traits } from '../core/model'
import type { Blobs } from '../core/tool'
import type { Profile, Protocol } from './profiles'

export interface Credential {
  apiKey?: string | undefined
  authToken?: string | undefined
  /** For messages: the variable or the file that holds it, or should. */
  keySource: string
}

export interface Endpoint extends Credential {
  profile: Profile
  protocol: Protocol
  baseUrl: string
  /** Whether the server is the vendor's own, and not one that imitates it. */
  isOfficial: boolean
  /** Whether the user runs it, so that it may be slow and its window small. */
  isLocal: boolean
  /** For messages: the variable or the setting that the user would change. */
  urlSource: string
}

export interface Timeouts {
  firstByteMs: number
  stallMs: number
}

export interface Tuning {
  effort?: Effort | undefined
  /** Zero asks for no thinking. */
  thinkingBudget?: number | undefined
  cacheTtl?: CacheTtl | undefined
}

/** All that an adapter is given. */
export interface Connection extends Tuning {
  model: Model
  endpoint: Endpoint
  timeouts: Timeouts
  blobs: Blobs
  /** With the variables from settings. */
  env: Env
  /** Those that hold the session's keys, which no program that an adapter starts may see. */
  keyVariables: ReadonlySet<string>
  /** Latigo's own folder. */
  home: string
  /** The same for every request of a session, resumed or not. */
  cacheKey: string
  /** What the session's adapters keep between them, such as a process. It is disposed of when the session closes. */
  kept: Map<string, Disposable>
}

const LOOPBACK = /^(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])$/

/** OpenAI's Chat Completions refuses tools to a model that always reasons, so no proxy can serve it that way. */
const alwaysReasons = (known: Traits | undefined) => !!known?.efforts?.length && !known.reasoningIsOptional

/** `known` is what the catalogue says of the model that will be asked. */
export function endpointOf(profile: Profile, credential: Credential, env: Env, known?: Traits): Endpoint {
  const usual = typeof profile.usualUrl === 'string' ? profile.usualUrl : profile.usualUrl(env)
  const fromEnv = profile.urlVariable && variable(env, profile.urlVariable)
  const urlSource =
    (fromEnv || !profile.baseUrl ? profile.urlVariable : undefined) ?? `the setting providers.${profile.name}.baseUrl`
  const given = fromEnv || profile.baseUrl || usual
  const url = URL.parse(given)
  if (!url || !/^https?:$/.test(url.protocol))
    throw new UserError(`${urlSource} must be a URL that starts with http:// or https://, but it is "${given}".`)
  const isOfficial = !profile.server && url.host === URL.parse(usual)?.host
  const protocol = (!isOfficial && !alwaysReasons(known) && profile.imitated) || profile.protocol
  // These servers print their address without the path.
  const baseUrl = profile.server && url.pathname === '/' ? `${url.origin}/v1` : given.replace(/\/+$/, '')
  const isLocal =
    !!profile.server ||
    (['chat', 'anthropic'].includes(protocol) && profile.needsKey !== 'always' && LOOPBACK.test(url.hostname))
  return { ...credential, profile, protocol, baseUrl, isOfficial, isLocal, urlSource }
}

export const lacksKey = ({ profile: { needsKey }, isOfficial, apiKey, authToken }: Endpoint): boolean =>
  !apiKey && !authToken && (needsKey === 'always' || (needsKey === 'official' && isOfficial))

/** What `/v1/…` follows in Anthropic's protocol. Servers that speak several give their address with the `/v1`. */
export const anthropicRoot = ({ profile, baseUrl }: Endpoint): string =>
  profile.name === 'anthropic' ? baseUrl : baseUrl.replace(/\/v1$/, '')

/** An address for Gemini's protocol may name the version to use, as `/v1beta` does. */
export const namesVersion = ({ baseUrl }: Endpoint): boolean => /\/v\d\w*$/.test(baseUrl)
