/** Loads a skill, for the user or for the model: its text becomes notices, and it gets what its header asks for. */
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Settings } from '../../../config/settings'
import { type Notice, notice, standing } from '../../../core/entry'
import { UserError } from '../../../core/errors'
import type { Tool } from '../../../core/tool'
import { type Attribution, bundledText } from '../../../extensions/skills/bundled/texts'
import { topicFor } from '../../../extensions/skills/listing'
import type { Powers, Skill, SkillFile } from '../../../extensions/skills/skill'
import { filled, mentionsIn, piecesOf, type Values } from '../../../extensions/skills/template'
import { latigoHome } from '../../../host/app'
import type { WrittenRule } from '../../../permissions/rules/parse'
import type { Invocation } from '../../slash/command'
import { beforeExpansion } from '../hooks/expansion'
import type { Host } from '../ports'
import type { Loans } from './loans'
import { runCommands } from './shell'
import { withheldFrom } from './trust'

export interface Invoker {
  host: Host
  loans: Loans
  bash: Tool | undefined
  hasTool: boolean
  /** The files whose hooks have been added. */
  hooked: Set<string>
}

export interface Request {
  skill: Skill
  argument: string
  /** Set if the user typed it. */
  typed?: Invocation | undefined
  signal: AbortSignal
}

/** As hooks know them. */
const SOURCES = {
  managed: 'policySettings',
  user: 'userSettings',
  project: 'projectSettings',
  plugin: 'plugin',
  bundled: 'bundled',
}

/** What could end a command, start one, redirect it or shift its quoting. */
const SHELL_SYNTAX = /[;&|<>()`$'"\\\n\r]/

const SIGNED: Attribution = { commit: 'Co-Authored-By: Latigo <noreply@latigo.invalid>', pr: 'Written with Latigo.' }

function attributionOf(settings: Settings): Attribution {
  const layers = [settings.get('includeCoAuthoredBy') ?? false, ...settings.list('attribution')]
  const textFor = (kind: keyof Attribution) =>
    layers
      .map((layer) => (layer === true ? SIGNED[kind] : layer === false ? '' : layer[kind]))
      .findLast((text) => text !== undefined) ?? ''
  return { commit: textFor('commit'), pr: textFor('pr') }
}

export async function fromExpansionHooks(host: Host, { skill, argument, typed, signal }: Request): Promise<Notice[]> {
  if (!typed) return []
  const [[name], source] = [skill.names, SOURCES[skill.scope]]
  return beforeExpansion(host, { type: 'slash_command', source, name, argument, prompt: typed.prompt }, signal)
}

/** Only the skill's own mentions: one in an argument or in a command's output attaches nothing here. */
async function attachments(host: Host, name: string, file: SkillFile, mentions: string[]): Promise<Notice[]> {
  if (mentions.length === 0) return []
  const { gate, blobs, warn } = host
  const words = mentions.map((word) => {
    const bare = word.replace(/[.,;:!?)]+$/, '')
    const own = file.folder && bare && !existsSync(join(gate.folder(), bare)) && join(file.folder, bare)
    return own && existsSync(own) ? `@"${own}"` : `@${word}`
  })
  const { attach } = await import('../../attach')
  return (await attach(words.join('\n'), { cwd: gate.folder(), policy: gate.policy(), blobs, warn, skill: name }))
    .notices
}

function valuesFor({ gate, place, lineup }: Host, file: SkillFile, argument: string, effort?: string): Values {
  const variables = {
    CLAUDE_SKILL_DIR: dirname(file.path),
    CLAUDE_PROJECT_DIR: gate.folder(),
    CLAUDE_SESSION_ID: place.id,
    CLAUDE_EFFORT: effort ?? lineup.chosen().terms.effort ?? 'default',
  }
  return { argument, argumentNames: file.argumentNames, variables: new Map(Object.entries(variables)) }
}

interface Expansion {
  text: string
  tookArgument: boolean
  attached: Notice[]
  /** What it may have in this folder, and its `allowed-tools` as rules. */
  powers: Powers
  rules: WrittenRule[]
}

export async function expand({ host, bash }: Invoker, request: Request, file: SkillFile): Promise<Expansion> {
  const { skill, argument, typed, signal } = request
  const [name] = skill.names
  const withheld = withheldFrom(skill, host)
  if (withheld) host.warn(`The skill ${name} ${withheld}.`)
  if (file.problems.length > 0) host.warn(`The skill ${name}, in ${file.path}: ${file.problems.join('; ')}.`)
  const powers: Powers = withheld ? { allowedTools: [] } : file.powers
  const values = valuesFor(host, file, argument, typed || file.agent ? powers.effort : undefined)
  const unpacked = (text: string) => file.plugin?.expand(text) ?? text
  const rules = powers.allowedTools.map(
    (rule): WrittenRule => ({
      // No argument may widen a rule.
      text: unpacked(rule).replace(/\$\{(\w+)\}/g, (whole, variable) => values.variables.get(variable) ?? whole),
      behavior: 'allow',
      origin: file.path,
      anchor: host.gate.start,
    }),
  )

  // Divided before it is filled, so that no argument can bring a command of its own.
  const pieces = piecesOf(file.body).map((piece) => ({
    isCommand: 'command' in piece,
    ...filled(unpacked('command' in piece ? piece.command : piece.text), values),
  }))
  const commands = pieces.filter(({ isCommand }) => isCommand)
  const isOff = host.store.current.list('disableSkillShellExecution').includes(true)
  const obstacle = withheld ? 'the folder is not trusted' : isOff && 'disableSkillShellExecution is set'
  if (obstacle) for (const piece of commands) piece.text = `[The command \`${piece.text}\` was not run: ${obstacle}.]`
  else if (commands.length > 0) {
    if (file.shell && file.shell !== 'bash')
      throw new UserError(
        `The skill ${name} was not loaded: its commands are for ${file.shell}, and Latigo runs only bash.`,
      )
    // The hooks and checkpoints of a Bash call would miss a command slipped in by the model, or by a script's input.
    if (
      (!typed || host.options.isHeadless) &&
      commands.some(({ taken }) => taken.some((value) => SHELL_SYNTAX.test(value)))
    )
      throw new UserError(
        `The skill ${name} was not loaded: its args go into a command, so they may hold no shell syntax. Load it again with plain words.`,
      )
    const scripts = commands.map(({ text }) => text)
    const outputs = await runCommands(host, scripts, { name, bash, rules, isTyped: !!typed, signal })
    for (const [at, piece] of commands.entries()) piece.text = outputs[at] ?? ''
  }

  // A file that the model names is for it to read, where hooks see it.
  const mentions = mentionsIn(file.body)
    .map((word) => filled(unpacked(word), values))
    .flatMap(({ text, taken }) => (typed || taken.length === 0 ? text.replace(/^@/, '') : []))
  const attached = await attachments(host, name, file, mentions)
  const tookArgument = pieces.some(({ taken }) => taken.length > 0)
  return { text: pieces.map(({ text }) => text).join(''), tookArgument, attached, powers, rules }
}

/** For a skill that runs in the conversation, whose own agent gets its powers. */
async function adopt(invoker: Invoker, request: Request, file: SkillFile): Promise<Expansion> {
  const [{ host, loans, hooked }, { skill, typed }] = [invoker, request]
  const expansion = await expand(invoker, request, file)
  const { rules, powers } = expansion
  await loans.lend(skill, rules, powers, typed)
  if (powers.hooks && !hooked.has(file.path)) {
    hooked.add(file.path)
    host.addHooks({ file: file.path, entries: powers.hooks }, file.plugin)
  }
  return expansion
}

export function paragraphsOf(
  {
    skill: {
      file,
      names: [name],
    },
    argument,
    typed,
  }: Request,
  { text, tookArgument }: Pick<Expansion, 'text' | 'tookArgument'>,
): string[] {
  const folder = file?.folder ? `, whose own files are in ${dirname(file.path)}` : ''
  const lead = typed
    ? `The user's next message runs /${name}${folder}. It asks for this:`
    : `The skill ${name}${folder}. Follow it now:`
  return [lead, text, ...(argument && !tookArgument ? [`ARGUMENTS: ${argument}`] : [])]
}

/** It outlasts every compaction, which the text is too long to do. */
function reminder(skill: Skill, hasTool: boolean): Notice {
  const [name] = skill.names
  const way =
    hasTool && skill.isForModel
      ? 'load it again with the Skill tool'
      : skill.file
        ? `read ${skill.file.path}`
        : `ask the user to type /${name} again`
  const text = `The skill ${name} is loaded in this session. If a compaction has removed or shortened its text and you still need it, ${way}.`
  return standing(topicFor('skill-loaded', skill), `the note that ${name} was loaded`, text)
}

/** Rejects with a `UserError` if a hook, a rule or one of its commands stands in the way. */
export async function invoke(invoker: Invoker, request: Request): Promise<Notice[]> {
  const { host } = invoker
  const { skill, typed } = request
  const { file, names } = skill
  const [name] = names
  const fromHooks = await fromExpansionHooks(host, request)
  const ownSkills = join(latigoHome(host.options.env), 'skills')
  const expansion = file
    ? await adopt(invoker, request, file)
    : { text: bundledText(name, attributionOf(host.store.current), ownSkills), tookArgument: false, attached: [] }

  const paragraphs = paragraphsOf(request, expansion)
  // Compaction keeps a command's notice whole until its turn is over.
  const body = { ...notice(typed ? 'command' : 'skill', paragraphs.join('\n\n')), label: `the skill ${name}` }
  return [reminder(skill, invoker.hasTool), ...fromHooks, ...expansion.attached, body]
}
