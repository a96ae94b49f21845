/** The kinds of agent as `/agents`, `/context` and `latigo doctor` show them. */
import type { Kind } from '../../../agents/guests/kind'
import { tokensIn } from '../../../context/tokens'
import type { AgentDefinition } from '../../../core/agent'
import type { ExtensionInfo } from '../../../core/extension'
import { oneLine, shortened } from '../../../core/text'
import { userHome } from '../../../host/app'
import type { Host } from '../../extensions/ports'
import { BUILT_IN } from './built-in'
import type { Definitions } from './index'
import { linesFor } from './listing'

/** The custom ones alone. `pick` chooses those that the model is told of. */
export function rowsOf(definitions: Definitions, pick = (kinds: AgentDefinition[]) => kinds): ExtensionInfo[] {
  const custom = definitions.all().filter(({ source }) => source !== BUILT_IN)
  const listed = pick(custom)
  const lines = linesFor(listed)
  const rows = custom.map((kind): ExtensionInfo => {
    const { name, source, problems = [] } = kind
    const line = lines[listed.indexOf(kind)]
    const status = problems.length > 0 ? 'warn' : 'ok'
    return {
      kind: 'agent',
      name,
      source,
      status,
      detail: problems.join('; ') || undefined,
      tokens: line ? tokensIn(line) : 0,
    }
  })
  return [...rows, ...definitions.unused()]
}

const toolsOf = ({ tools }: AgentDefinition) => (tools ? tools.join(', ') || 'none' : 'all')

const modelOf = ({ acp, model }: Kind) => (acp ? "its program's" : (model ?? 'inherit'))

function fieldsOf(kind: Kind): string[] {
  const { name: _, description, source, prompt, plugin, problems, hooks, mcpServers, acp, ...plain } = kind
  // A hook's command or a server's entry may hold a key.
  const fields = {
    ...plain,
    acp: acp?.command,
    acpEnv: acp?.variables,
    model: modelOf(kind),
    tools: toolsOf(kind),
    hooks: hooks && Object.keys(hooks),
    mcpServers: mcpServers && [...mcpServers.named, ...Object.keys(mcpServers.inline)],
  }
  return Object.entries(fields).flatMap(([field, value]) => {
    const text = [value ?? []].flat().join(', ')
    return text ? `  ${field}: ${text}` : []
  })
}

export function answer({ definitions, definition: main, options: { cwd, env } }: Host, wanted: string): string {
  const heading = ({ name, source }: { name: string; source: string }) =>
    `${name} (${source === BUILT_IN ? 'built in' : shortened(source, { cwd, home: userHome(env) })})`
  const problemsOf = ({ problems = [] }: AgentDefinition) => problems.map((problem) => `  problem: ${problem}`)
  if (wanted) {
    const kind = definitions.find(wanted)
    return [
      `${heading(kind)}: ${kind.description}`,
      ...fieldsOf(kind),
      ...problemsOf(kind),
      '',
      kind.prompt.trim(),
    ].join('\n')
  }
  return [
    ...definitions
      .all()
      .flatMap((kind) => [
        `${heading(kind)}${kind.name === main?.name ? ', the main agent' : ''}: ${oneLine(kind.description, 100)}`,
        `  model: ${modelOf(kind)}; tools: ${toolsOf(kind)}`,
        ...problemsOf(kind),
      ]),
    ...definitions.unused().flatMap((row) => [`${heading(row)}: not loaded`, `  problem: ${row.detail}`]),
    '',
    '/agents NAME shows one in full. To add one, save a Markdown file in .latigo/agents or ~/.latigo/agents.',
  ].join('\n')
}
