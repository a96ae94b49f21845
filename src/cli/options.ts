import { isOn } from '../core/env'
import { UserError } from '../core/errors'
import { modeNamed } from '../core/permission'
import type { ExtensionOptions, PermissionOptions, SessionOptions } from '../runtime'
import { confinement } from './confinement'
import type { ExtensionFlags, Flags, PermissionFlags } from './flags'
import { modelVariables } from './model-variables'
import type { FileFlag } from './pipes'

const pathOf = (file: FileFlag | undefined) => (typeof file === 'string' ? file : undefined)
const pipedText = (file: FileFlag | undefined) => (typeof file === 'object' ? file.text : undefined)

function workingDirectory(): string {
  try {
    return process.cwd()
  } catch {
    throw new UserError('The working directory no longer exists.')
  }
}

export const permissionRequest = (flags: PermissionFlags, managedFolders: readonly string[]): PermissionOptions => ({
  cwd: workingDirectory(),
  env: process.env,
  managedFolders,
  settings: flags.settings,
  settingSources: flags.settingSources,
  trust: flags.trust,
  allowedTools: flags.allowedTools ?? [],
  disallowedTools: flags.disallowedTools ?? [],
  extraFolders: flags.addDir ?? [],
  // With both, the named mode is where the run starts.
  permissionMode: modeNamed(flags.permissionMode) ?? (flags.dangerouslySkipPermissions && 'bypassPermissions'),
  mayBypass: flags.dangerouslySkipPermissions ?? flags.allowDangerouslySkipPermissions,
})

export const extensionRequest = (flags: ExtensionFlags, managedFolders: readonly string[]): ExtensionOptions => ({
  ...permissionRequest(flags, managedFolders),
  mcpConfigs: flags.mcpConfig,
  strictMcpConfig: flags.strictMcpConfig,
  pluginDirs: flags.pluginDir,
  noSkills: flags.disableSlashCommands,
  agents: flags.agents,
})

/** Who answers questions, if anyone: `stdio` for the program on the other end of stdin, or else an MCP tool. */
export function answerer({ permissionPromptTool: tool, permissionPrompts, inputFormat }: Flags): string | undefined {
  if (permissionPrompts === 'none') return undefined
  const asked = tool ?? (permissionPrompts === 'host' && inputFormat === 'stream-json' ? 'stdio' : undefined)
  if (asked === 'stdio' && inputFormat !== 'stream-json')
    throw new UserError('Questions can go to a host only with --input-format stream-json.')
  if (asked && asked !== 'stdio' && !/^mcp__.+__./.test(asked))
    throw new UserError(`--permission-prompt-tool takes stdio or an MCP tool, as in mcp__server__tool, not "${asked}".`)
  return asked
}

function sessionChoice(flags: Flags): SessionOptions['session'] {
  const { resume: key, forkSession: fork, sessionId: id, name } = flags
  const from = typeof key !== 'string' ? (flags.continue ? 'latest' : 'new') : { key }
  if (id && (from !== 'new' || key) && !fork)
    throw new UserError('A resumed session keeps its id. To give --session-id to a copy, add --fork-session.')
  if (flags.resumeSessionAt && from === 'new')
    throw new UserError('--resume-session-at needs --resume with an id, or --continue.')
  return { from, fork, id, name, isEphemeral: !flags.sessionPersistence }
}

function requireFormats(flags: Flags): void {
  const formats = { input: flags.inputFormat, output: flags.outputFormat }
  for (const [isUsed, flag, side] of [
    [flags.inputFormat === 'stream-json', '--input-format stream-json', 'output'],
    [flags.includePartialMessages, '--include-partial-messages', 'output'],
    [flags.replayUserMessages, '--replay-user-messages', 'input'],
    [flags.awaitInitialize, '--await-initialize', 'input'],
  ] as const)
    if (isUsed && formats[side] !== 'stream-json') throw new UserError(`${flag} needs --${side}-format stream-json.`)
}

/** On a terminal the user answers, so a flag that names another judge cannot be obeyed. */
export function terminalOptions(flags: Flags, managedFolders: readonly string[]): SessionOptions {
  if (flags.permissionPromptTool || flags.permissionPrompts === 'none')
    throw new UserError(
      `${flags.permissionPromptTool ? '--permission-prompt-tool' : '--permission-prompts none'} needs -p: on a terminal, you are asked. To deny what would ask, use --permission-mode dontAsk.`,
    )
  return sessionOptions(flags, managedFolders)
}

export function sessionOptions(flags: Flags, managedFolders: readonly string[]): SessionOptions {
  requireFormats(flags)
  return {
    ...extensionRequest(flags, managedFolders),
    session: sessionChoice(flags),
    resumeAt: flags.resumeSessionAt,
    agent: flags.agent,
    isCoordinator: flags.coordinator,
    worktree: flags.worktree,
    model: flags.model,
    fallbackModels: flags.fallbackModel ?? [],
    effort: flags.effort,
    variables: modelVariables(flags),
    compactWindow: flags.autocompact === 'auto' ? undefined : flags.autocompact,
    limits: { maxTurns: flags.maxTurns, maxBudgetUsd: flags.maxBudgetUsd, maxBudgetTokens: flags.maxBudgetTokens },
    systemPrompt: {
      replace: flags.systemPrompt ?? pipedText(flags.systemPromptFile),
      append: flags.appendSystemPrompt ?? pipedText(flags.appendSystemPromptFile),
    },
    systemPromptFiles: { replace: pathOf(flags.systemPromptFile), append: pathOf(flags.appendSystemPromptFile) },
    tools: flags.tools?.includes('default') ? undefined : flags.tools,
    bare: flags.bare ?? isOn(process.env, 'CLAUDE_CODE_SIMPLE'),
    ...confinement(flags),
    answerSchema: flags.jsonSchema,
    verify: flags.verify,
    debug:
      flags.debug || flags.debugFile
        ? { filter: flags.debug === true ? '' : flags.debug, file: flags.debugFile }
        : undefined,
    setup: flags.maintenance ? 'maintenance' : (flags.init ?? flags.initOnly) && 'init',
    isSetupOnly: flags.initOnly,
  }
}
