/** What a plugin would run and add, for the user to read before it is installed. No command is shortened. */
import { join, relative } from 'node:path'
import { markdownAt } from '../../../config/library'
import { look } from '../../../config/watch'
import { isObject, type JsonObject } from '../../../core/content'
import { messageOf } from '../../../core/errors'
import type { Declared } from '../../../core/extension'
import { count } from '../../../core/text'
import { piecesOf } from '../../../extensions/skills/template'
import { namesIn } from '../../../host/paths'
import { readSkill } from '../skills/read'
import type { Contents } from './contents'

const objectsIn = (value: unknown): JsonObject[] => [value].flat().filter(isObject)
const entriesIn = (declared: Declared[]) => declared.flatMap(({ entries }) => Object.entries(entries))

/** The other fields are shown too: a variable or a helper can decide what runs as much as the command does. */
function actionOf(given: unknown): string {
  if (!isObject(given)) return JSON.stringify(given)
  const { type: _, timeout: __, extensionToLanguage: ___, command, args, ...rest } = given
  const shown = (word: unknown) => (typeof word === 'string' && /^\S+$/.test(word) ? word : JSON.stringify(word))
  const words = command === undefined ? [] : [typeof command === 'string' ? command : shown(command)]
  const more = Object.keys(rest).length > 0 ? [JSON.stringify(rest)] : []
  return [...words, ...[args ?? []].flat().map(shown), ...more].join(' ')
}

const quiet = () => {}
const markdownIn = (paths: string[]) => [
  ...new Set(paths.flatMap((top) => markdownAt(top, look, quiet).map(({ path }) => path))),
]
const skillsIn = (paths: string[]) =>
  [...new Set(paths.flatMap((top) => ['', ...namesIn(top).sort()].map((name) => join(top, name, 'SKILL.md'))))].filter(
    look,
  )

/** The shell commands in a skill or command, and the rights that it takes. It is read as it will be, so no spelling hides one. */
function activeIn(path: string): string[] {
  try {
    const reading = { isTrusted: () => true, mayRead: () => true, warn: quiet }
    const { file } = readSkill({ path, name: '', isCommand: true, scope: 'plugin', anchor: '' }, reading)
    const { allowedTools = [], hooks } = file?.powers ?? {}
    return [
      ...(allowedTools.length > 0 ? [`allowed-tools: ${allowedTools.join(', ')}`] : []),
      ...(hooks ? [`hooks: ${JSON.stringify(hooks)}`] : []),
      ...piecesOf(file?.body ?? '').flatMap((piece) => ('command' in piece ? `runs ${piece.command}` : [])),
    ]
  } catch (error) {
    return [messageOf(error)]
  }
}

const section = (title: string, lines: string[]) =>
  lines.length > 0 ? [`  ${title}`, ...lines.map((line) => `    ${line}`)] : []

/** Lines, whose text is the plugin's and may hold anything. */
export function reviewOf({
  parts,
  description,
  bin,
  adapters,
  settings,
  options,
  problems,
  notes,
}: Contents): string[] {
  const { root } = parts
  const [skills, commands] = [skillsIn(parts.skills), markdownIn(parts.commands)]
  const hooks = entriesIn(parts.hooks).flatMap(([event, groups]) =>
    objectsIn(groups).flatMap(({ matcher, hooks, ...bare }) =>
      [hooks ?? bare].flat().map((hook) => `${event} hook${matcher ? ` (${matcher})` : ''}: ${actionOf(hook)}`),
    ),
  )
  const runs = [
    ...hooks,
    ...entriesIn(parts.mcpServers).map(([name, server]) => `MCP server ${name}: ${actionOf(server)}`),
    ...entriesIn(parts.lspServers).map(([name, server]) => `Language server ${name}: ${actionOf(server)}`),
  ]
  const whenUsed = [
    ...[...skills, ...commands].flatMap((file) => activeIn(file).map((what) => `${relative(root, file)}: ${what}`)),
    ...adapters.map(
      ([service, file]) => `${relative(root, file)}: runs inside the gateway, as the chat service ${service}`,
    ),
    ...(bin ? namesIn(bin).sort() : []).map((name) => `bin/${name}: on the PATH of commands`),
  ]
  const adds = Object.entries({
    skill: skills,
    command: commands,
    'output style': markdownIn(parts.outputStyles),
    agent: markdownIn(parts.agents),
  })
    .filter(([, files]) => files.length > 0)
    .map(([noun, files]) => count(files.length, noun))
  // A default can be the command itself, where the plugin runs `${user_config.NAME}`.
  const traits = ({ isRequired, isSecret, limits }: Contents['options'][number]) =>
    `${isRequired ? ', required' : ''}${isSecret ? ', secret' : ''}${'default' in limits ? `, by default ${JSON.stringify(limits.default)}` : ''}`
  return [
    ...(description ? [`  ${description}`] : []),
    ...(adds.length > 0 ? [`  Adds ${adds.join(', ')}.`] : []),
    ...(runs.length > 0 ? section('Runs unasked, with your rights:', runs) : ['  Runs nothing unasked.']),
    ...section('When used:', whenUsed),
    ...section(
      'Settings:',
      entriesIn(settings).map(([key, value]) => `${key} = ${JSON.stringify(value)}`),
    ),
    ...section(
      'Options:',
      options.map((each) => `${each.key} (${each.type}${traits(each)}) ${each.about}`.trimEnd()),
    ),
    ...section(
      'Left out:',
      [...problems, ...notes].map((remark) => remark.replaceAll(`${root}/`, '')),
    ),
  ]
}
