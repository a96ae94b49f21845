/** Keeps the gateway's own secrets from agents, scripts and readers. */
import type { Env } from '../core/env'
import { isWorthMasking, type Mask, maskFor } from '../core/mask'
import type { Gateway } from './ports'

export const TOKEN_VARIABLE = 'LATIGO_GATEWAY_TOKEN'

/** They are undefined and not absent, or a shell would take them up again from the user's start-up files. */
export function envWithoutSecrets({ env, config }: Gateway): Env {
  const withheld = [TOKEN_VARIABLE, ...Object.keys(config.secrets)].map((name) => [name, undefined])
  return { ...env, ...Object.fromEntries(withheld) }
}

/** `others` are more secrets, each with its name. */
export function secretsMask({ config }: Gateway, others: [string, string][] = []): Mask {
  const secrets = Object.entries(config.secrets).map(([variable, value]) => [value, variable] as const)
  return maskFor(new Map([...others, ...secrets].filter(([value]) => isWorthMasking(value))))
}
