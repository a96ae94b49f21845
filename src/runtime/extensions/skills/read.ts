/** One `SKILL.md` or command file, as a skill. */
import { realpathSync } from 'node:fs'
import { dirname } from 'node:path'
import { parseFrontmatter, splitGlobs } from '../../../config/frontmatter'
import { type Reading, readLibraryFile } from '../../../config/library'
import { UserError } from '../../../core/errors'
import type { Plugin } from '../../../core/extension'
import { EFFORTS } from '../../../core/model'
import { oneLine, splitList } from '../../../core/text'
import type { Skill } from '../../../extensions/skills/skill'
import { GENERAL_PURPOSE } from '../../agents/definitions/built-in'

const FIELDS =
  `name description when_to_use argument-hint arguments allowed-tools disable-model-invocation user-invocable
  model effort context agent hooks paths shell`.split(/\s+/)
/** Common, and meant for people or for other programs. */
const REMARKS = 'version license author tags category metadata compatibility hide-from-slash-command-tool'.split(' ')

export interface Candidate {
  path: string
  /** From its place on disk, without a plugin's prefix. */
  name: string
  isCommand: boolean
  scope: Skill['scope']
  /** For a project's, its root. */
  bounds?: string | undefined
  /** What its `paths` start from. */
  anchor: string
  plugin?: Plugin
}

const typable = (name: string) => name.normalize().trim().replace(/\s+/g, '-')

export const nameOf = ({ name, plugin }: Pick<Candidate, 'name' | 'plugin'>): string =>
  typable(plugin ? `${plugin.name}:${name}` : name)

/** Throws with the cause. */
export function readSkill(candidate: Candidate, reading: Reading): Skill {
  const { path, scope, plugin, anchor, isCommand } = candidate
  const { text, real } = readLibraryFile(path, candidate.bounds, reading)
  const header = parseFrontmatter(text, [...FIELDS, ...REMARKS])
  const { problems, unknown } = header
  const body = header.body.trim() || header.text('description')
  if (!body) throw new UserError('it is empty')
  const summary = header.text('description') ?? oneLine(body.replace(/^#+\s*/, '').split('\n', 1)[0] ?? '', 200)

  const level = header.text('effort')
  const effort = EFFORTS.find((each) => each === level?.toLowerCase())
  if (level && !effort) problems.push(`effort must be one of ${EFFORTS.join(', ')}, not "${level}", and was ignored`)
  const [context = 'inline', agent] = [header.text('context')?.toLowerCase(), header.text('agent')]
  const isForked = context === 'fork'
  if (!isForked && context !== 'inline')
    problems.push(`context must be fork or inline, not "${context}", and was ignored`)
  else if (!isForked && agent) problems.push('agent has no effect without context: fork')
  if (unknown.length > 0) problems.push(`Latigo has no field ${unknown.join(', ')}`)

  const [model, named] = [header.text('model'), header.text('name')]
  const argumentNames = header.list('arguments', (list) => list.split(/[\s,]+/))
  const [usual, ...others] = [candidate.name, ...(named ? [named.replace(`${plugin?.name}:`, '')] : [])]
  return {
    names: [
      nameOf(candidate),
      ...others.map((name) => nameOf({ ...candidate, name })),
      ...(plugin ? [typable(usual)] : []),
    ],
    scope,
    summary,
    description: [summary, header.text('when_to_use')].filter(Boolean).join(' '),
    hint: header.text('argument-hint') ?? argumentNames.map((name) => `[${name}]`).join(' '),
    isForModel: !header.flag('disable-model-invocation', true),
    isForUser: header.flag('user-invocable', true) ?? true,
    file: {
      path,
      real,
      folder: isCommand ? undefined : realpathSync(dirname(path)),
      plugin,
      body,
      argumentNames,
      paths: header.list('paths', splitGlobs),
      anchor,
      shell: header.text('shell'),
      agent: isForked ? (agent ?? GENERAL_PURPOSE) : undefined,
      powers: {
        allowedTools: header.list('allowed-tools', splitList),
        hooks: header.object('hooks'),
        model: model === 'inherit' ? undefined : model,
        effort,
      },
      problems,
    },
  }
}
