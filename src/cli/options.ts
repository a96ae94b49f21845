import { type Env, isOn } from '../core/env'
import { UserError } from '../core/errors'
import type { SessionOptions } from '../runtime'
import type { Flags } from './flags'

function workingDirectory(): string {
  try {
    return process.cwd()
  } catch {
    throw new UserError('The working directory no longer exists.')
  }
}

export function sessionOptions(flags: Flags, env: Env, warn: (message: string) => void): SessionOptions {
  for (const [isUsed, flag] of [
    [flags.inputFormat === 'stream-json', '--input-format stream-json'],
    [flags.includePartialMessages, '--include-partial-messages'],
  ])
    if (isUsed && flags.outputFormat !== 'stream-json')
      throw new UserError(`${flag} needs --output-format stream-json.`)

  const mode = flags.permissionMode
  if (mode === 'plan')
    throw new UserError('Latigo does not support --permission-mode plan. Without --allowedTools it can only read.')
  if (mode === 'acceptEdits' || mode === 'auto')
    warn(`Latigo does not support --permission-mode ${mode}, and ignores it. Use --allowedTools.`)

  return {
    cwd: workingDirectory(),
    env,
    session: flags.resume === undefined ? (flags.continue ? 'latest' : 'new') : { id: flags.resume },
    settings: flags.settings,
    model: flags.model,
    fallbackModels: flags.fallbackModel ?? [],
    effort: flags.effort,
    limits: { maxTurns: flags.maxTurns, maxBudgetUsd: flags.maxBudgetUsd, maxBudgetTokens: flags.maxBudgetTokens },
    systemPrompt: { replace: flags.systemPrompt, append: flags.appendSystemPrompt },
    systemPromptFiles: { replace: flags.systemPromptFile, append: flags.appendSystemPromptFile },
    tools: flags.tools?.includes('default') ? undefined : flags.tools,
    bare: flags.bare ?? isOn(env, 'CLAUDE_CODE_SIMPLE'),
    answerSchema: flags.jsonSchema,
    allowedTools: flags.allowedTools ?? [],
    disallowedTools: flags.disallowedTools ?? [],
    extraFolders: flags.addDir ?? [],
    bypassPermissions: flags.dangerouslySkipPermissions ?? mode === 'bypassPermissions',
  }
}
