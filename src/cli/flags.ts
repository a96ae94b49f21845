/** The command line's grammar, which is Claude Code's. */

import { Command, Option } from 'commander'
import { version } from '../../package.json'
import type { JsonObject } from '../core/content'
import { EFFORTS, type Effort } from '../core/model'
import { USER_MODES } from '../core/permission'
import { foreignOptions } from './foreign-flags'
import help from './help.txt'
import { type FileFlag, fileOrPipe, jsonOrFile } from './pipes'
import {
  command,
  layers,
  names,
  positive,
  repeated,
  schema,
  sessionName,
  uuid,
  whole,
  wholePositive,
  windowSize,
} from './values'

type OutputFormat = 'text' | 'json' | 'stream-json'

export interface SettingsFlags {
  settings?: string
  settingSources?: string[]
  trust?: true
}

export interface PermissionFlags extends SettingsFlags {
  allowedTools?: string[]
  disallowedTools?: string[]
  addDir?: string[]
  permissionMode?: string
  dangerouslySkipPermissions?: true
  allowDangerouslySkipPermissions?: true
}

export interface ExtensionFlags extends PermissionFlags {
  mcpConfig?: string[]
  strictMcpConfig?: true
  pluginDir?: string[]
  disableSlashCommands?: true
  agents?: string
}

export interface Flags extends ExtensionFlags {
  includeHookEvents?: true
  forwardSubagentText?: true
  agent?: string
  coordinator?: true
  worktree?: string | true
  bg?: true
  debug?: string | true
  debugFile?: string
  awaitInitialize?: true
  replayUserMessages?: true
  init?: true
  initOnly?: true
  maintenance?: true
  print?: true
  plain?: true
  outputFormat: OutputFormat
  inputFormat: 'text' | 'stream-json'
  includePartialMessages?: true
  verbose?: true
  jsonSchema?: JsonObject
  waitForStdin?: true
  model?: string
  fallbackModel?: string[]
  effort?: Effort
  thinking?: 'adaptive' | 'enabled' | 'disabled'
  maxThinkingTokens?: number
  thinkingDisplay?: 'summarized' | 'omitted'
  betas?: string[]
  verify?: string
  autocompact?: number | 'auto'
  maxTurns?: number
  maxBudgetUsd?: number
  maxBudgetTokens?: number
  continue?: true
  /** True asks for the picker. */
  resume?: string | true
  resumeSessionAt?: string
  forkSession?: true
  sessionId?: string
  name?: string
  sessionPersistence: boolean
  systemPrompt?: string
  systemPromptFile?: FileFlag
  appendSystemPrompt?: string
  appendSystemPromptFile?: FileFlag
  tools?: string[]
  bare?: true
  safeMode?: true
  restricted?: true
  managedSettings?: string
  permissionPromptTool?: string
  permissionPrompts?: 'host' | 'none'
}

const option = (flags: string, description: string) => new Option(flags, description)

export const permissionOptions = (): Option[] => [
  option(
    '--allowed-tools, --allowedTools <rules...>',
    "let these run unasked, such as Edit 'Bash(npm test *)'",
  ).argParser(names),
  option('--disallowed-tools, --disallowedTools <rules...>', 'never let these run').argParser(names),
  option('--permission-mode <mode>', 'what happens where no rule applies').choices([...USER_MODES, 'manual']),
  option('--add-dir <folders...>', 'more working directories'),
  option('--dangerously-skip-permissions', 'the bypassPermissions mode; for containers and throwaway machines'),
  option('--allow-dangerously-skip-permissions', 'let a host switch to that mode later'),
]

export const settingsOptions = (): Option[] => [
  option('--settings <file or json>', 'settings for this run').argParser(jsonOrFile),
  option('--setting-sources <layers>', 'load only these of user, project and local').argParser(layers),
  option('--trust', "apply this folder's settings in full, for this run"),
]

export const extensionOptions = (): Option[] => [
  option('--mcp-config <configs...>', 'more MCP servers, from files or JSON').argParser((value, earlier?: string[]) =>
    repeated(jsonOrFile(value), earlier),
  ),
  option('--strict-mcp-config', 'use no MCP server but those'),
  option('--plugin-dir <folder>', 'load this plugin too; it can be repeated').argParser(repeated),
  option('--disable-slash-commands', 'load no skills or command files'),
]

const groups = (): Record<string, Option[]> => ({
  'Input and output:': [
    option('-p, --print', 'run the prompt, print the answer and exit'),
    option('--plain', 'for screen readers: lines are only added, and nothing is redrawn'),
    option('--ax-screen-reader', '').implies({ plain: true }).hideHelp(),
    option('--output-format <format>', 'json is one result; stream-json is a line for each event')
      .choices(['text', 'json', 'stream-json'])
      .default('text'),
    option('--input-format <format>', 'stream-json takes a message on each line of stdin, during a turn too')
      .choices(['text', 'stream-json'])
      .default('text'),
    option('--include-partial-messages', 'with stream-json, also print the reply as it streams'),
    option('--include-hook-events', 'with stream-json, also print each hook as it runs'),
    option('--forward-subagent-text', "with stream-json, also print children's text and thinking"),
    option('--replay-user-messages', 'with stream-json input, print each message back with its uuid'),
    option('--await-initialize', "with stream-json input, start only once the host's first line is in"),
    option('-d, --debug [filter]', 'log what Latigo does, with secrets masked; a filter is like api,tools or !hooks'),
    option('--debug-file <path>', 'the same, to this file'),
    option('--json-schema <json>', 'make the answer a JSON value that matches this schema').argParser(schema),
    option('--verbose', 'show each tool call on stderr; with json, print every message'),
    option('--wait-for-stdin', 'wait for piped input however long it takes, not 3 seconds'),
  ],
  'Model:': [
    option('--model <model>', 'provider/name, local, a Claude id, or sonnet, opus, haiku or fable'),
    option('--fallback-model <models>', 'take over, in order, when the model is unavailable').argParser(names),
    option('--autocompact <tokens>', 'compact as if the window were this small, such as 200k').argParser(windowSize),
    option('--effort <level>', 'how hard the model thinks').choices(EFFORTS),
    option('--thinking <mode>', 'whether the model thinks').choices(['adaptive', 'enabled', 'disabled']),
    option('--max-thinking-tokens <count>', 'the budget, for models that take one; 0 for no thinking').argParser(whole),
    option('--thinking-display <how>', "whether Claude's thinking is sent back").choices(['summarized', 'omitted']),
    option('--betas <names...>', "beta features to ask Anthropic's API for").argParser(names),
  ],
  'Permissions (reading inside the working directory needs none):': [
    ...permissionOptions(),
    option(
      '--permission-prompt-tool <tool>',
      'with -p, put questions to this MCP tool, or with stdio to the stream-json host',
    ),
    option('--permission-prompts <who>', 'with -p, none denies whatever would ask').choices(['host', 'none']),
  ],
  'Settings:': [
    ...settingsOptions(),
    option('--managed-settings <json>', 'restrictions for this run, which no settings file can lift'),
    option('--restricted', 'no commands, no fetching, no settings files, and no file outside the working directories'),
    option('--safe-mode', 'load none of your instructions, hooks, skills, agents, plugins or MCP servers'),
  ],
  'Extensions:': [
    ...extensionOptions(),
    option('--init', 'first run the Setup hooks for init'),
    option('--init-only', 'run those and the SessionStart hooks, and exit'),
    option('--maintenance', 'first run the Setup hooks for maintenance'),
  ],
  'Agents:': [
    option('--agent <name>', 'make this kind of agent the main one'),
    option('--agents <file or json>', 'more kinds of agent, as {"NAME": {"description": …, "prompt": …}}').argParser(
      jsonOrFile,
    ),
    option('--coordinator', 'have the main agent only delegate'),
    option('-w, --worktree [name]', 'work in a git worktree, on a branch of its own'),
  ],
  'Limits:': [
    option(
      '--verify <command>',
      'finish only once this passes; a failure goes back to the model, 3 times at most',
    ).argParser(command),
    option('--max-turns <count>', 'stop after this many model calls').argParser(wholePositive),
    option('--max-budget-usd <amount>', 'stop once this much is spent').argParser(positive),
    option(
      '--max-budget-tokens <count>',
      'stop once this many tokens are used; for models with no known price',
    ).argParser(wholePositive),
  ],
  'Sessions:': [
    option('-c, --continue', "carry on this folder's latest session").conflicts('resume'),
    option('-r, --resume [id or name]', 'carry on this session, or pick one from a list'),
    option('--resume-session-at <uuid>', 'with either, drop what came after this frame').argParser(uuid),
    option('--fork-session', 'with either, carry on in a copy and leave the original as it is'),
    option('--session-id <uuid>', 'the id for a new session or a copy').argParser(uuid),
    option('-n, --name <name>', 'name the session, for --resume and the list').argParser(sessionName),
    option('--background, --bg', 'run in the background, past the life of this terminal; see latigo agents'),
    option('--no-session-persistence', 'keep no log, so that there is nothing to resume or undo'),
  ],
  'Prompt and tools:': [
    option('--system-prompt <text>', 'replace the system prompt').conflicts('systemPromptFile'),
    option('--system-prompt-file <file>', 'the same, from a file').argParser(fileOrPipe),
    option('--append-system-prompt <text>', 'add to the system prompt').conflicts('appendSystemPromptFile'),
    option('--append-system-prompt-file <file>', 'the same, from a file').argParser(fileOrPipe),
    option('--tools <tools...>', 'offer only these tools; "" for none, "default" for all').argParser(names),
    option('--bare', 'offer only Bash, Read and Edit, and load no CLAUDE.md'),
  ],
})

export const mainOptions = (): Option[] => Object.values(groups()).flat()

export const optionsNamed = (named: string[]): Option[] => mainOptions().filter(({ long = '' }) => named.includes(long))

export function addOptions(command: Command, ...options: Option[]): Command {
  for (const each of options) command.addOption(each)
  return command
}

/** For a command that opens sessions. Of the main options that are in no set above, it takes only those `named`. */
export const addSessionOptions = (command: Command, named: string[]): Command =>
  addOptions(command, ...optionsNamed(named), ...permissionOptions(), ...settingsOptions(), ...extensionOptions())

export const newProgram = (output: { out(text: string): void }): Command =>
  new Command('latigo')
    .helpOption('-h, --help', 'print this help')
    .configureHelp({ optionTerm: ({ flags }) => flags.replace(/^--\S+, (?=--)/, '') })
    .configureOutput({
      writeOut: output.out,
      writeErr: output.out,
      outputError() {},
      getOutHelpWidth: () => 100,
      getErrHelpWidth: () => 100,
      getOutHasColors: () => false,
    })
    .exitOverride()

/**
 * Commander compares each option that it is given with all the others, so a run gives it only those that matter.
 * Undefined if any flag is not among them, since help and suggestions need every one.
 */
function optionsUsed(args: string[], all: Option[]): Option[] | undefined {
  const named = args
    .filter((arg) => arg.startsWith('-'))
    .map((arg) => arg.split('=')[0])
    .map((flag) => all.find(({ short, long }) => flag === short || flag === long))
  if (named.includes(undefined)) return undefined
  return all.filter((each) => named.includes(each) || each.negate || each.defaultValue !== undefined)
}

/** For a command that is run apart from the others. `add` defines it, and `args` begin with its name. */
export function parseCommand<Own>(
  add: (program: Command) => Command,
  args: string[],
  output: { out(text: string): void },
): Flags & Own {
  const program = newProgram(output)
  const command = add(program)
  program.parse(args, { from: 'user' })
  return command.opts<Flags & Own>()
}

/** Throws commander's own errors, for help and the version too, after writing through `output`. */
export function parseFlags(
  args: string[],
  output: { out(text: string): void; warn(message: string): void },
): { flags: Flags; words: string[] } {
  const program = newProgram(output)
    .usage('[prompt] [options]')
    .description(
      'A coding agent: it gives a language model the tools to read, change and test the\nrepository that you are in. On a terminal it is interactive. With -p, or in a pipe,\nit runs one prompt, to which piped input is added.',
    )
    .argument('[prompt...]')
    .version(`${version} (Latigo)`, '-v, --version', 'print the version')
    .addHelpText('after', `\n${help.trimEnd()}`)
  const all = Object.entries(groups()).flatMap(([heading, options]) => options.map((each) => each.helpGroup(heading)))
  const named = optionsUsed(args, all)
  for (const each of named ?? all) program.addOption(each)
  for (const { option, onUse } of named ? [] : foreignOptions(output.warn))
    program.addOption(option).on(`option:${option.name()}`, onUse)
  program.parse(args, { from: 'user' })
  return { flags: program.opts<Flags>(), words: program.args }
}
