/** One call to the small model, which picks the topic files that bear on a prompt. */
import { readMemoryFile, startOf } from '../../config/memory/files'
import { listTopics } from '../../config/memory/topics'
import { topicNotice } from '../../context/memory'
import { PICKER_SYSTEM, pickerRequest, picksIn } from '../../context/memory-picker'
import { textOf } from '../../core/content'
import type { ExtraUsage, Notice } from '../../core/entry'
import type { Route } from '../../core/model'
import { askAside } from '../../loop/aside'
import { mayShow } from '../../permissions/decide'
import type { Policy } from '../../permissions/policy'
import { topicFor } from './sent'

const MOST_OFFERED = 200
const MOST_SENT = { lines: 200, bytes: 4000 }
/** Room for a model that always thinks first. */
const MAX_OUTPUT = 1024
const TIMEOUT_MS = 60_000

interface Ports {
  policy: Policy
  isWanted(path: string): boolean
  route(): Promise<Route>
  signal: AbortSignal
  charge(usage: ExtraUsage): void
  warn(message: string): void
}

export async function pickTopics(
  prompt: string,
  { policy, isWanted, signal, charge, warn, ...ports }: Ports,
): Promise<{ path: string; notice: Notice }[]> {
  if (!policy.memory) return []
  const topics = await listTopics(policy.memory, (path) => isWanted(path) && mayShow(policy, path), warn)
  if (topics.length === 0) return []
  if (topics.length > MOST_OFFERED)
    warn(`Memory has over ${MOST_OFFERED} topic files, and only the newest can be picked. /memory lists them.`)
  const offered = topics.slice(0, MOST_OFFERED)
  const route = await ports.route()
  const result = await askAside(
    route,
    {
      system: PICKER_SYSTEM,
      tools: [],
      messages: [pickerRequest(offered, prompt)],
      maxOutput: Math.min(MAX_OUTPUT, route.model.output.usual),
    },
    { purpose: 'memory', signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]), charge },
  )
  if (result.kind === 'failure' || result.stop !== 'end') return []
  return picksIn(textOf(result.parts), offered).map(({ path }) => {
    const whole = readMemoryFile(path, warn)
    const text = startOf(whole, MOST_SENT)
    return { path, notice: topicNotice(topicFor(path), { path, text, isCut: text !== whole }) }
  })
}
