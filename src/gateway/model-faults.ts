/** The agents that could not answer, found before anyone writes to them. */
import { messageOf } from '../core/errors'
import { loadSetup } from '../runtime'
import { workspaceOf } from './outfit'
import type { Gateway, Health } from './ports'

const NO_KEY = 'It has no model with a key. Run latigo auth login, or name another model: latigo models lists them.'

/** Asked anew each time, since a key that is stored meanwhile needs no restart. */
export async function modelFaults(gateway: Gateway): Promise<Health[]> {
  const { base, config, env } = gateway
  const { needsKey } = await loadSetup()
  const faults: Health[] = []
  for (const [name, { model = base.model }] of Object.entries(config.agents)) {
    const check = async () => (await needsKey({ ...base, env, model, cwd: workspaceOf(gateway, name) })) && NO_KEY
    const cause = await check().catch(messageOf)
    if (cause) faults.push({ part: `agent ${name}`, isWell: false, detail: `${name} cannot answer. ${cause}` })
  }
  return faults
}
