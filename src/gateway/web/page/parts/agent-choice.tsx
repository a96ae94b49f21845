import type { Agent } from '../../../http/shapes'
import { useLoaded } from '../net/hooks'

/** Until the list is there it has no value, and the gateway picks the main agent. */
export function AgentChoice({ onPick }: { onPick?(name: string): void }) {
  const { data = [] } = useLoaded<Agent[]>('/api/agents')
  const agents = data.toSorted((a, b) => Number(b.name === 'main') - Number(a.name === 'main'))
  return (
    <label>
      Agent{' '}
      <select name="agent" onChange={({ currentTarget }) => onPick?.(currentTarget.value)}>
        {agents.map(({ name, model }) => (
          <option key={name} value={name}>
            {model ? `${name} (${model})` : name}
          </option>
        ))}
      </select>
    </label>
  )
}
