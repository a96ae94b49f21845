/** A skill's inline commands. They run through the Bash tool, so under its sandbox, its limits and its masking. */
import { isObject, textOf } from '../../../core/content'
import { messageOf, UserError } from '../../../core/errors'
import { clip, oneLine } from '../../../core/text'
import type { Tool, ToolContext } from '../../../core/tool'
import { decide, mayShow, suggestionsFor } from '../../../permissions/decide'
import type { WrittenRule } from '../../../permissions/rules/parse'
import { workingDirectory } from '../../surroundings'
import type { Host } from '../ports'

const MAX_COMMANDS = 20

export interface ShellRun {
  name: string
  /** Undefined if the session has no such tool. */
  bash: Tool | undefined
  /** The skill's own. */
  rules: WrittenRule[]
  isTyped: boolean
  signal: AbortSignal
}

/** Returns their outputs. Nobody is asked: whoever could answer may be waiting for this very prompt to be taken. */
export async function runCommands(host: Host, commands: readonly string[], run: ShellRun): Promise<string[]> {
  const { name, bash, rules, signal } = run
  const { gate, blobs, log } = host
  const refusal = (command: string, what: string) =>
    new UserError(`The skill ${name} was not loaded: its command \`${oneLine(command, 200)}\` ${what}`)
  if (commands.length > MAX_COMMANDS)
    throw new UserError(`The skill ${name} has ${commands.length} commands, and the limit is ${MAX_COMMANDS}.`)
  if (!bash) throw refusal(commands[0] ?? '', 'needs the Bash tool, which this session does not have.')

  const { seen, todos } = log.conversation
  const context: ToolContext = {
    callId: `skill-${crypto.randomUUID()}`,
    cwd: workingDirectory(log.conversation, gate.folder()),
    home: gate.policy().home,
    seen,
    todos,
    blobs,
    mayShow: (path) => mayShow(gate.policy(), path),
    signal,
  }

  const allowed = (command: string): unknown => {
    const input = bash.validate({ command })
    const effects = bash.effects(input, context)
    const ruling = decide(gate.policyWith(rules), { tool: bash.name, input: { command }, effects })
    if (ruling.verdict === 'allow') return input
    if (ruling.verdict === 'deny') throw refusal(command, `is denied. ${ruling.reason}.`)
    const wanted = suggestionsFor(ruling).join(', ')
    const remedy = wanted && ` Add ${wanted} to the skill's allowed-tools, or to your allow rules.`
    throw refusal(command, `needs approval. ${ruling.reason}.${remedy}`)
  }

  async function outputOf(command: string, tool: Tool): Promise<string> {
    const fields = { tool_name: tool.name, tool_input: { command }, tool_use_id: context.callId }
    const about = { command_name: name, invoked_by: run.isTyped ? 'user' : 'model' }
    const { blocked } = await host.fireHooks('PreSkillShellCommand', tool.name, { ...fields, ...about }, signal)
    if (blocked !== undefined) throw refusal(command, `was blocked by a hook: ${blocked}`)
    // Judged again, since an earlier command may have relinked its paths.
    const { content, details, isError } = await tool.run(allowed(command), context)
    const said = typeof content === 'string' ? content : textOf(content)
    if (isError) throw refusal(command, `failed. ${clip(said, 2000)}`)
    return isObject(details) && typeof details.stdout === 'string' && !details.backgroundTaskId ? details.stdout : said
  }

  try {
    // So that none runs if another may not.
    for (const command of commands) allowed(command)
    const outputs: string[] = []
    for (const command of commands) outputs.push(await outputOf(command, bash))
    return outputs
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(`The skill ${name} was not loaded. ${messageOf(error)}`)
  }
}
