/** The gateway's folder, which no agent can read, and its database. */

import { join } from 'node:path'
import type { Env } from '../core/env'
import { latigoHome } from '../host/app'
import { isLocked } from '../host/lock'
import { openStore, type Store } from '../host/store'
import { JOBS_SCHEMA } from '../runtime'
import automation from './schema/automation.sql' with { type: 'text' }
import board from './schema/board.sql' with { type: 'text' }
import channels from './schema/channels.sql' with { type: 'text' }
import core from './schema/core.sql' with { type: 'text' }
import http from './schema/http.sql' with { type: 'text' }
import memory from './schema/memory.sql' with { type: 'text' }

const MIGRATIONS = [[core, channels, JOBS_SCHEMA, automation, http, memory, board].join('\n')]

export const gatewayPath = (env: Env, name = ''): string => join(latigoHome(env), 'gateway', name)

/** The daemon holds this file's lock for as long as it lives. */
export const lockFile = (env: Env): string => gatewayPath(env, 'lock')
export const isRunning = (env: Env): boolean => isLocked(lockFile(env))

export function openDatabase(env: Env): Store & Disposable {
  const store = openStore(gatewayPath(env, 'gateway.db'), {
    title: "The gateway's database",
    without: 'no pairings and no waiting messages',
    migrations: MIGRATIONS,
    isDurable: true,
  })
  return { ...store, [Symbol.dispose]: store.close }
}
