/** The one model call of a consolidation. It is a session of its own, so that its cost is on record like any other. */

import { mkdirSync } from 'node:fs'
import { textOf } from '../../core/content'
import { sum } from '../../core/ledger'
import { realPath } from '../../host/paths'
import { openSession } from '../../runtime'
import { agentNamed } from '../configuration'
import { gatewayPath } from '../database'
import prompt from './consolidate.md' with { type: 'text' }
import type { Desk } from './ports'

const TIMEOUT_MS = 300_000

export interface Answer {
  text: string
  cost: number
  /** Why there is no whole reply, if there is none. */
  problem: string | undefined
}

export async function askToMerge(desk: Desk, agent: string, material: object, stop: AbortSignal): Promise<Answer> {
  const { base, config, env } = desk
  const folder = gatewayPath(env, 'consolidation')
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  let [text, problem]: [string, string | undefined] = ['', 'It was interrupted.']
  const session = await openSession(
    {
      ...base,
      cwd: realPath(folder),
      env,
      secrets: config.secrets,
      session: { from: 'new' },
      model: agentNamed(config, agent).model ?? base.model,
      systemPrompt: { replace: prompt },
      bare: true,
      tools: [],
      onlyMcpServers: [],
      pluginDirs: [],
      verify: undefined,
      ignoredSettings: ['sandbox.enabled', 'outputStyle'],
      limits: { maxTurns: 1 },
    },
    (event) => {
      if (event.kind === 'assistant') text = textOf(event.parts)
      if (event.kind !== 'turn_end' || event.outcome.reason === 'interrupted') return
      problem = 'message' in event.outcome ? event.outcome.message : undefined
    },
  )
  const signal = AbortSignal.any([stop, AbortSignal.timeout(TIMEOUT_MS)])
  signal.addEventListener('abort', session.interrupt)
  try {
    if (!signal.aborted)
      await session.prompt([{ type: 'text', text: JSON.stringify(material) }], { origin: 'schedule' })
    await session.idle()
    return { text, problem, cost: sum(session.ledger.values()).cost ?? 0 }
  } finally {
    signal.removeEventListener('abort', session.interrupt)
    session.close()
  }
}
