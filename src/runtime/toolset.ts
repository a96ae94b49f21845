/** Which tools a session has, and the policy that their calls are judged by. */
import { existsSync, realpathSync, statSync } from 'node:fs'
import { UserError } from '../core/errors'
import { type Emit, warning } from '../core/event'
import type { StepCheck } from '../core/step'
import { findTool, type Tool } from '../core/tool'
import { userHome } from '../host/app'
import { locate, realPath } from '../host/paths'
import { continueCutReplies, stopRepeatedFailures } from '../loop/checks'
import type { Turn } from '../loop/ports'
import { decide, type Policy, unattended } from '../permissions/decide'
import { edit } from '../tools/edit/edit'
import { notebookEdit } from '../tools/edit/notebook-edit'
import { write } from '../tools/edit/write'
import { read } from '../tools/read'
import { glob } from '../tools/search/glob'
import { grep } from '../tools/search/grep'
import { todoWrite } from '../tools/todo'
import type { SessionOptions } from './options'

const BARE = ['Bash', 'Edit', 'Read']

export interface Toolset extends Pick<Turn, 'tools' | 'decide'> {
  createChecks(): StepCheck[]
}

/** `Bash(*)` means `Bash`. */
const wholeTool = (rule: string) => rule.replace(/\(\*?\)$/, '')
const hasPattern = (rule: string) => /[(*]/.test(wholeTool(rule))

/** Whether a rule that names no tool exactly is still aimed at this one: `Bash(rm *)`, `bash`, `Note*`. */
function aimsAt(rule: string, tool: Tool): boolean {
  const name = rule.replace(/\(.*/s, '').split('*').map(RegExp.escape).join('.*')
  return [tool.name, ...(tool.aliases ?? [])].some((each) => new RegExp(`^${name}$`, 'i').test(each))
}

/** A folder that cannot exist has nothing to read, and the log is the one to say why. */
function realPathIfAny(folder: string): string[] {
  try {
    return [realPath(folder)]
  } catch {
    return []
  }
}

function extraFolder(path: string, options: SessionOptions): string {
  const folder = locate(path, { cwd: options.cwd, home: userHome(options.env) })
  if (!existsSync(folder) || !statSync(folder).isDirectory())
    throw new UserError(`--add-dir: ${folder} is not a folder.`)
  return realpathSync(folder)
}

export async function createToolset(
  options: SessionOptions,
  shellTools: Tool[],
  sessionFolder: string,
  emit: Emit,
): Promise<Toolset> {
  const all = [...shellTools, edit, glob, grep, notebookEdit, read, todoWrite, write].sort((a, b) =>
    a.name < b.name ? -1 : 1,
  )
  const resolve = (flag: string, rules: readonly string[]) =>
    rules.flatMap((rule) => {
      const tool = findTool(all, wholeTool(rule))
      const why = hasPattern(rule)
        ? 'only whole tools can be named'
        : `the tools are ${all.map(({ name }) => name).join(', ')}`
      if (!tool) emit(warning(`${flag}: "${rule}" has no effect; ${why}.`))
      return tool?.name ?? []
    })

  for (const rule of options.disallowedTools) {
    const targets = findTool(all, wholeTool(rule)) ? [] : all.filter((tool) => aimsAt(rule, tool))
    if (targets.length > 0)
      throw new UserError(
        `--disallowedTools: "${rule}" cannot be enforced. Name whole tools exactly: ${targets.map(({ name }) => name).join(', ')}.`,
      )
  }
  const denied = resolve('--disallowedTools', options.disallowedTools)
  const chosen = options.tools && resolve('--tools', options.tools)
  const offered = all.filter(
    ({ name }) => !denied.includes(name) && (chosen?.includes(name) ?? true) && (!options.bare || BARE.includes(name)),
  )

  const policy: Policy = {
    readable: [
      realPath(options.cwd),
      ...realPathIfAny(sessionFolder),
      ...options.extraFolders.map((path) => extraFolder(path, options)),
    ],
    allowedTools: resolve('--allowedTools', options.allowedTools),
    bypass: options.bypassPermissions,
  }
  if (policy.bypass && process.getuid?.() === 0)
    emit(warning('Permissions are skipped and Latigo runs as root: the model can change anything on this machine.'))

  const answer =
    options.answerSchema && (await import('../tools/structured-output')).structuredOutput(options.answerSchema)
  return {
    tools: answer ? [...offered, answer.tool] : offered,
    createChecks: () => [continueCutReplies(), ...(answer ? [answer.createCheck()] : []), stopRepeatedFailures()],
    decide(tool, effects) {
      const real = effects.map((effect) => ('path' in effect ? { ...effect, path: realPath(effect.path) } : effect))
      return unattended(decide(policy, tool.name, real), tool.name)
    },
  }
}
