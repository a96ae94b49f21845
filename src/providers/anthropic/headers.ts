import { type Env, variable } from '../../core/env'
import type { Connection } from '../endpoint'
import { CLAUDE_PROVIDERS } from '../names'

const BETA = 'anthropic-beta'

/** One `Name: value` to a line. */
export const customHeaders = (env: Env): [name: string, value: string][] =>
  [...(env.ANTHROPIC_CUSTOM_HEADERS ?? '').matchAll(/^([^:\n]*):(.*)$/gm)].map(([, name = '', value = '']) => [
    name.trim(),
    value.trim(),
  ])

/** The headers that the user asks for, where they belong. */
export function extraHeaders({ env, endpoint: { profile } }: Connection): Record<string, string> {
  const key = variable(env, 'ANTHROPIC_API_KEY')
  const holdsKey = (value: string) => value.includes('sk-ant-') || value.replace(/^Bearer /i, '') === key
  const belongs = ([, value]: [string, string]) =>
    profile.name === 'anthropic' || (CLAUDE_PROVIDERS.includes(profile.name) && !holdsKey(value))
  const custom = customHeaders(env).filter(belongs)
  const isBeta = ([name]: [string, string]) => name.toLowerCase() === BETA
  const asked = profile.name === 'anthropic' && variable(env, 'ANTHROPIC_BETAS')
  if (!asked) return Object.fromEntries(custom)
  const betas = [...custom.filter(isBeta).map(([, value]) => value), asked].join()
  return Object.fromEntries([...custom.filter((header) => !isBeta(header)), [BETA, betas]])
}
