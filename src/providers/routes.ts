/** From a model's name, as users write it, to a provider that can be asked. */
import { type Env, variable } from '../core/env'
import { UserError } from '../core/errors'
import type { Model, Prompt, Provider, Route } from '../core/model'
import type { Blobs } from '../core/tool'
import { CATALOG, FAMILIES, FAMILY_ALIASES, UNKNOWN, withHourCache } from './catalog'
import type { Connection, Endpoint, Tuning } from './endpoint'

interface Adapter {
  connect(connection: Connection): Provider
  requestEncoder(connection: Connection): (prompt: Prompt) => object
}

interface Vendor {
  officialUrl: string
  urlVariable: string
  keyVariable: string
  tokenVariable?: string
  /** Local servers of this protocol commonly take no key. */
  keyIsOptional?: true
  /** An SDK is loaded only when one of its models is asked. */
  load(): Promise<Adapter>
}

const ANTHROPIC: Vendor = {
  officialUrl: 'https://api.anthropic.com',
  urlVariable: 'ANTHROPIC_BASE_URL',
  keyVariable: 'ANTHROPIC_API_KEY',
  tokenVariable: 'ANTHROPIC_AUTH_TOKEN',
  load: () => import('./anthropic'),
}

const OPENAI: Vendor = {
  officialUrl: 'https://api.openai.com/v1',
  urlVariable: 'OPENAI_BASE_URL',
  keyVariable: 'OPENAI_API_KEY',
  keyIsOptional: true,
  load: () => import('./chat'),
}

const VENDORS = new Map(Object.entries({ anthropic: ANTHROPIC, openai: OPENAI }))

const HOW_TO_GET_A_MODEL = `  Claude:         export ANTHROPIC_API_KEY=…   (keys: https://console.anthropic.com)
  OpenAI:         export OPENAI_API_KEY=…, and pass --model openai/NAME
  A local model:  start llama-server, Ollama or another OpenAI-compatible server,
                  export OPENAI_BASE_URL=http://localhost:PORT/v1, and pass --model openai/NAME`

const secretVariables = (vendor: Vendor): string[] => [vendor.keyVariable, vendor.tokenVariable ?? []].flat()

/** `[1m]` asks for a window that these models have anyway, and no server knows the name with it. */
const withoutWindow = (name: string): string => name.replace(/\[1m\]$/i, '')

function parse(spec: string, env: Env): { vendor: Vendor; id: string; name: string } {
  const [, prefix, rest = ''] = /^(?:([^/]*)\/)?(.*)$/s.exec(withoutWindow(spec.trim())) ?? []
  const provider = prefix ?? 'anthropic'
  const vendor = VENDORS.get(provider)
  if (!vendor)
    throw new UserError(
      `Unknown provider "${provider}" in the model "${spec}". The providers are anthropic and openai; for an OpenAI-compatible server, set OPENAI_BASE_URL and write openai/${spec}.`,
    )
  if (!rest)
    throw new UserError(
      `The model "${spec}" has no name. Write it as provider/name, such as anthropic/${FAMILIES.sonnet}.`,
    )

  const family = Object.hasOwn(FAMILY_ALIASES, rest) ? (FAMILY_ALIASES[rest] ?? rest) : rest
  const isFamily = vendor === ANTHROPIC && Object.hasOwn(FAMILIES, family)
  // Behind a gateway, a bare name can be anyone's model.
  if (prefix === undefined && !isFamily && !rest.startsWith('claude') && !variable(env, vendor.urlVariable))
    throw new UserError(
      `The model "${spec}" names no provider. Write openai/${rest} or anthropic/${rest}, or use a Claude id or one of: ${Object.keys(FAMILIES).join(', ')}.`,
    )
  const ofFamily = isFamily && (variable(env, `ANTHROPIC_DEFAULT_${family.toUpperCase()}_MODEL`) ?? FAMILIES[family])
  const name = withoutWindow(ofFamily || rest)
  return { vendor, id: `${provider}/${name}`, name }
}

function secret(env: Env, name: string | undefined): string | undefined {
  const value = name && variable(env, name)
  if (value && /[^ -~]/.test(value))
    throw new UserError(`${name} holds a line break or a character that no key has. Copy the key again.`, 'credentials')
  return value
}

function endpointOf(vendor: Vendor, modelId: string, env: Env): Endpoint {
  const baseUrl = variable(env, vendor.urlVariable) ?? vendor.officialUrl
  const url = URL.parse(baseUrl)
  if (!url || !/^https?:$/.test(url.protocol))
    throw new UserError(
      `${vendor.urlVariable} must be a URL that starts with http:// or https://, but it is "${baseUrl}".`,
    )
  const isOfficial = url.host === new URL(vendor.officialUrl).host
  const [apiKey, authToken] = [secret(env, vendor.keyVariable), secret(env, vendor.tokenVariable)]
  if (!apiKey && !authToken && (isOfficial || !vendor.keyIsOptional))
    throw new UserError(
      `${modelId} needs a key, and ${vendor.keyVariable} is not set. To get a model:\n${HOW_TO_GET_A_MODEL}`,
      'credentials',
    )
  const keyVariable = (authToken && vendor.tokenVariable) || vendor.keyVariable
  return { baseUrl, isOfficial, apiKey, authToken, keyVariable, urlVariable: vendor.urlVariable }
}

/** The model to use when the user has named none. */
export function defaultModel(env: Env): string {
  if (secretVariables(ANTHROPIC).some((name) => variable(env, name))) return 'default'
  throw new UserError(`No model is configured. To get one:\n${HOW_TO_GET_A_MODEL}`, 'credentials')
}

/** `ANTHROPIC_MODEL` may hold a gateway's name with a slash of its own. */
export const asAnthropicModel = (spec: string): string =>
  VENDORS.has(spec.split('/')[0] ?? '') ? spec : `anthropic/${spec}`

export const secretsOf = (model: Model, env: Env): string[] => secretVariables(parse(model.id, env).vendor)

export function openRoute(spec: string, env: Env, tuning: Tuning, blobs: Blobs): Route {
  const { vendor, id, name } = parse(spec, env)
  const traits = CATALOG[id.replace(/-\d{8}$/, '')] ?? UNKNOWN
  const chosenCap =
    tuning.maxOutputTokens && Math.min(tuning.maxOutputTokens, traits === UNKNOWN ? Infinity : traits.output.most)
  const model: Model = {
    id,
    name,
    ...traits,
    ...(vendor === ANTHROPIC && tuning.cacheTtl === '1h' && traits.prices && { prices: withHourCache(traits.prices) }),
    ...(tuning.window && { window: tuning.window }),
    ...(chosenCap && { output: { usual: chosenCap, most: chosenCap } }),
  }
  const endpoint = endpointOf(vendor, id, env)
  const connection = { ...tuning, model, endpoint, blobs }
  let provider: Provider | undefined
  return {
    model,
    encode: async (prompt) => (await vendor.load()).requestEncoder(connection)(prompt),
    async *stream(prompt, signal) {
      provider ??= (await vendor.load()).connect(connection)
      const result = yield* provider(prompt, signal)
      return result.kind === 'failure' ? (await import('./proxy')).namingProxy(result, endpoint.baseUrl, env) : result
    },
  }
}

/** Loads a model's SDK ahead of its first request, while the caller waits for something else. */
export const preload = (model: Model, env: Env): Promise<unknown> => parse(model.id, env).vendor.load()
