import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { ModelRequest } from '../support/fake/types'
import { call, type Scenario } from '../support/scenario'

/** The prompt is the key of the child's thread. */
export const agent = (prompt: string, more: object = {}) => call('Agent', { description: 'a task', prompt, ...more })
export const deferred = (name: string, input: object = {}) => call('CallTool', { name, input })
export const idIn = (text: string) => /\ba[\da-f]{11}\b/.exec(text)?.[0] ?? ''
export const firstResult = ({ results }: ModelRequest) => results[0]?.text ?? ''

/** A promise, and the function that resolves it. */
export function latch(): [Promise<void>, () => void] {
  const { promise, resolve } = Promise.withResolvers<void>()
  return [promise, resolve]
}

/** The records beside the children's logs. */
export function childRecords(s: Scenario): any[] {
  const folder = join(s.logPath().replace(/\.jsonl$/, ''), 'subagents')
  return readdirSync(folder)
    .filter((name) => name.endsWith('.meta.json'))
    .map((name) => ({
      ...JSON.parse(readFileSync(join(folder, name), 'utf8')),
      log: join(folder, name.replace('.meta.json', '.jsonl')),
    }))
}
