/** The tools by which an agent starts children, and reaches them again. */
import type { Equipment, Extension, Host } from '../extensions/ports'
import { agentTool } from './agent-tool'
import { maxDepth } from './limits'
import { sendMessage } from './send-message'

function equip(host: Host): Equipment {
  const { self, definition } = host
  // A fork keeps the tool, since it has its parent's list, and is told why it cannot use it.
  if (definition && (self?.depth ?? 0) >= maxDepth(host)) return {}
  const deferred = [sendMessage(host)]
  return { tools: [agentTool(host)], deferredTools: () => deferred }
}

export const openSubagents = (host: Host): Extension => ({ ...equip(host), forChild: equip })
