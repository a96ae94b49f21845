/** Parts an account's settings into the hub's and its service's. */

import * as z from 'zod/mini'
import type { JsonObject } from '../../core/content'
import { amount, checked } from '../checked'
import type { ChannelConfig } from '../configuration'

const LIMITS = z.object({ silenceSeconds: amount(120), messagesPerMinute: amount(30) })

export interface AccountSettings extends z.output<typeof LIMITS> {
  name: string
  service: string
  groups: string[]
  options: JsonObject
}

export function settingsOf(name: string, channel: ChannelConfig): AccountSettings {
  const { service, groups, owners, approvers, allow, strangers, silenceSeconds, messagesPerMinute, ...options } =
    channel
  const limits = checked(LIMITS, { silenceSeconds, messagesPerMinute }, `The channel ${name}`)
  return { name, service, groups, options, ...limits }
}

/** What the bot signs in with, each with the name of its option. */
export const credentialsIn = (options: JsonObject, named = /token|password|secret/i): [string, string][] =>
  Object.entries(options).flatMap(([key, value]) =>
    named.test(key) && typeof value === 'string' && value ? [[value, key] as const] : [],
  )
