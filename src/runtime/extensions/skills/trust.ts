/** What a project's skill goes without in a folder that is not trusted. */
import type { Skill } from '../../../extensions/skills/skill'
import { piecesOf } from '../../../extensions/skills/template'
import type { Site } from '../ports'

/** What a skill asks for and does not get until its folder is trusted, as a clause. Undefined if it lacks nothing. */
export function withheldFrom({ scope, file }: Skill, { store }: Site): string | undefined {
  if (scope !== 'project' || !file) return undefined
  const { allowedTools, ...others } = file.powers
  const asked = Object.entries({
    'allowed-tools': allowedTools.length > 0,
    ...others,
    commands: piecesOf(file.body).some((piece) => 'command' in piece),
  }).flatMap(([field, value]) => (value ? field : []))
  return asked.length > 0 && !store.isTrusted()
    ? `runs without its ${asked.join(', ')}, since this folder is not trusted. To trust it, run latigo trust, or pass --trust`
    : undefined
}
