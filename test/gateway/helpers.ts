// A real gateway in a scenario's home.
import { Database } from 'bun:sqlite'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { MODELS, type Scenario } from '../support/scenario'
import { afterThisTest } from '../support/setup'

export const TOKEN = 'a-token-for-the-tests-0123456789'

export const gatewayFile = (s: Scenario, name = '') => join(s.home, '.latigo/gateway', name)

export function configure(s: Scenario, config: object | string) {
  mkdirSync(gatewayFile(s), { recursive: true })
  writeFileSync(gatewayFile(s, 'config.json'), typeof config === 'string' ? config : JSON.stringify(config))
}

export const launch = (s: Scenario, args: string[] = [], env = {}) =>
  s.start(['gateway', '--port', '0', '--model', MODELS.anthropic, ...args], {
    model: false,
    env: { LATIGO_GATEWAY_TOKEN: TOKEN, ...env },
  })

/** Runs SQL on the gateway's database, as its subcommands do from their own processes. */
export function database(s: Scenario) {
  const db = new Database(gatewayFile(s, 'gateway.db'))
  db.run('PRAGMA busy_timeout = 10000')
  afterThisTest(() => db.close())
  return (sql: string, ...values: any[]): any[] => db.query(sql).all(...values)
}
