/** Where each provider's key comes from: a variable, else `apiKeyHelper`, else the key file. */
import { authFile, storedEntries, storedKey } from '../../config/auth'
import type { Settings } from '../../config/settings'
import { type Env, variable } from '../../core/env'
import { messageOf, UserError } from '../../core/errors'
import { isWorthMasking, type Keys } from '../../core/mask'
import type { Route } from '../../core/model'
import type { Credential } from '../../providers/endpoint'
import { BUILT_IN, type Profile, secretsIn, secretVariables } from '../../providers/profiles'
import { boardSecrets, boardVariables } from '../board-secrets'
import { type KeyHelper, keyHelper } from './key-helper'

export const HELPER = 'apiKeyHelper'

/** Not by `profilesOf`, since a provider that is set up wrongly must not stop a command that uses none. */
export const allKeyVariables = (settings: Settings): string[] => [
  ...BUILT_IN.flatMap(secretVariables),
  ...settings.list('providers').flatMap(({ keyVariable }) => keyVariable ?? []),
]

export interface Keyring {
  /** The helper does not run until a request needs it, so its key is only a stand-in here. */
  credentialFor(profile: Profile): Credential
  helper: KeyHelper | undefined
  /** For a provider that the session uses: from now on these variables are Latigo's, and not some other tool's. */
  use(names: readonly string[]): void
  /** Those of every provider that has been used. */
  variables: ReadonlySet<string>
  /** The work board's, which no setting passes on. */
  sealed: readonly string[]
  /** Their values, every stored key, and all that the helper has printed. It only grows. */
  held: Keys
  /** Adds a secret that is no provider's. */
  hold(owner: string, key: unknown): void
}

function secret(env: Env, name: string | undefined): string | undefined {
  const value = name && variable(env, name)
  if (value && /[^ -~]/.test(value))
    throw new UserError(`${name} holds a line break or a character that no key has. Copy the key again.`, 'credentials')
  return value
}

/** The variable whose key would be used, if one is set. */
export const keyVariableOf = ({ keyVariables, tokenVariable }: Profile, env: Env): string | undefined =>
  [tokenVariable ?? [], keyVariables].flat().find((name) => variable(env, name))

/** A damaged file matters only to a provider that needs it, which says so. */
function readableEntries(env: Env): [string, unknown][] {
  try {
    return Object.entries(storedEntries(env))
  } catch {
    return []
  }
}

/** `env` has the variables from settings, and `options.env` is what Latigo was started with. */
export function openKeyring(options: { cwd: string; env: Env }, settings: Settings, env: Env): Keyring {
  const setting = settings.all(HELPER).at(-1)
  const [held, variables] = [new Map<string, string>(), new Set<string>()]
  function hold(owner: string, key: unknown): void {
    if (typeof key === 'string' && isWorthMasking(key.trim()) && !held.has(key.trim())) held.set(key.trim(), owner)
  }
  const sealed = [...new Set([env, options.env].flatMap(boardVariables))]
  for (const [key, owner] of [env, options.env].flatMap(boardSecrets)) held.set(key, owner)
  const helperEnv = { ...env, ...Object.fromEntries(sealed.map((name) => [name, undefined])) }
  const helper = setting && keyHelper(setting, options.cwd, helperEnv, (key) => hold(HELPER, key))
  return {
    helper,
    held,
    hold,
    variables,
    sealed,
    use(names) {
      for (const name of names) {
        variables.add(name)
        // A setting may have replaced the inherited key, which is no less secret for that.
        for (const each of [env, options.env]) for (const key of secretsIn(name, each[name])) hold(name, key)
      }
      for (const [provider, key] of readableEntries(options.env)) hold(provider, key)
    },
    credentialFor(profile) {
      const keySource = keyVariableOf(profile, env)
      const keyVariable = profile.keyVariables.find((name) => variable(env, name))
      if (keySource)
        return { apiKey: secret(env, keyVariable), authToken: secret(env, profile.tokenVariable), keySource }
      if (helper && profile.name === 'anthropic') return { apiKey: 'pending', keySource: HELPER }
      const apiKey = storedKey(profile.name, options.env)
      const wanted = profile.keyVariables[0] ?? `latigo auth login ${profile.name}`
      return { apiKey, keySource: apiKey ? authFile(options.env) : wanted }
    },
  }
}

/** After a refusal, the next request goes by `reopen`, so that a login in another terminal counts. */
export function renewingRoute(route: Route, reopen: () => Route): Route {
  let current: Route | undefined = route
  return {
    ...route,
    async *stream(prompt, signal) {
      try {
        current ??= reopen()
      } catch (error) {
        return { kind: 'failure', type: 'auth', message: messageOf(error) }
      }
      const result = yield* current.stream(prompt, signal)
      if (result.kind === 'failure' && result.type === 'auth') current = undefined
      return result
    },
  }
}
