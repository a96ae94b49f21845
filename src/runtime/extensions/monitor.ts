/** The Monitor tool, for each agent that has Bash. */
import { isDeniedOutright } from '../../permissions/decide'
import { monitor } from '../../tools/monitor'
import type { Equipment, Extension, Host } from './ports'

function equip({ commands, tasks, wake, options, gate, mayUse }: Host): Equipment {
  const { name } = commands.bash
  if (!mayUse(name) || options.tools?.includes(name) === false) return {}
  const tools = [monitor({ shell: commands.shell, tasks, wake })]
  return { deferredTools: () => (isDeniedOutright(gate.policy(), name) ? [] : tools) }
}

export const openMonitor = (host: Host): Extension => ({ ...equip(host), forChild: equip })
