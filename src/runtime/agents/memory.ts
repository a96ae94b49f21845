/** Where a kind of agent keeps its own notes. */
import { join, relative } from 'node:path'
import type { MemoryFolders } from '../../config/memory/folders'
import type { AgentDefinition } from '../../core/agent'
import { claudeHome, latigoHome, projectFolder } from '../../host/app'
import { mainCheckout } from '../../host/git'
import { realPath } from '../../host/paths'
import type { Site } from '../extensions/ports'

export function memoryOf({ name, memory }: AgentDefinition, { options, warn }: Site): MemoryFolders | undefined {
  if (!memory) return undefined
  const { cwd, env } = options
  const root = realPath(mainCheckout(cwd) ?? cwd)
  const below = (base: string, folder = 'agent-memory') => join(base, folder, name.replace(':', '-'))
  const { own, claude } = {
    user: { own: below(latigoHome(env)), claude: below(claudeHome(env)) },
    project: { own: below(join(root, '.latigo')), claude: below(join(root, '.claude')) },
    local: { own: below(projectFolder(env, root)), claude: below(join(root, '.claude'), 'agent-memory-local') },
  }[memory]
  // These are read and written unasked, so a repository's link must not be able to aim them.
  const inProject = { user: [], project: [own, claude], local: [claude] }[memory]
  const linked = inProject.find((folder) => realPath(folder) !== folder)
  if (!linked) return { own: realPath(own), claude: realPath(claude) }
  warn(`The agent ${name} runs without its memory, since ${relative(root, linked)} is reached through a link.`)
  return undefined
}
