/** A heartbeat's session has the checklist and little else. A proactive agent has Sleep. */

import { join } from 'node:path'
import { clip, isInside } from '../../core/text'
import { namesIn, realPath, statPath } from '../../host/paths'
import { loadSleep, readUserFile, type SessionOptions } from '../../runtime'
import { withTools, withWords } from '../additions'
import type { Gateway, Outfitter } from '../ports'

export const HEARTBEAT = 'heartbeat'

const LONGEST_CHECKLIST = 8000
/** What a short check has no use for, and would pay for each time. */
const NEEDLESS = ['Agent', 'TodoWrite', 'Workflow']

function checklistOf({ cwd, guard }: SessionOptions): string {
  const path = join(cwd, namesIn(cwd).find((name) => /^heartbeat\.md$/i.test(name)) ?? 'HEARTBEAT.md')
  const real = realPath(path)
  // A command could have planted it, or made it a link to a file that the agent may not read.
  if (guard?.('read', path) || guard?.('read', real) || !isInside(cwd, real) || !statPath(real)?.isFile()) return ''
  const text = readUserFile(real, 'the checklist').trim()
  return text && `# Your heartbeat's checklist, from HEARTBEAT.md\n\n${clip(text, LONGEST_CHECKLIST)}`
}

const forBeat = (options: SessionOptions): SessionOptions => ({
  ...withWords(options, checklistOf(options)),
  noSkills: true,
  noLanguageServers: true,
  disallowedTools: [...options.disallowedTools, ...NEEDLESS],
})

export const heartbeatOutfitter =
  ({ config }: Gateway, wakeAt: (agent: string, time: number, note: string) => void): Outfitter =>
  async (given, { agent, isOwners, isUnattended, purpose }) => {
    const isBeat = purpose?.kind === HEARTBEAT
    const options = isBeat ? forBeat(given) : given
    const maySleep = config.heartbeats[agent]?.proactive && isOwners && (isBeat || !isUnattended)
    if (!maySleep) return options
    const tool = (await loadSleep()).sleep((time, note) => wakeAt(agent, time, note))
    return withTools(options, { tools: [tool] })
  }
