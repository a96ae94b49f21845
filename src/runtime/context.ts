/** What compaction needs from outside the conversation. */
import { existsSync, readFileSync } from 'node:fs'
import type { Settings } from '../config/settings'
import { contextVariables } from '../config/variables'
import type { Env } from '../core/env'
import type { JobInfo } from '../core/event'
import type { Tasks } from '../core/tasks'
import { isBlank } from '../core/text'
import { plainText } from '../host/text-file'
import type { ContextPorts } from '../loop/ports'

interface Parts extends Pick<ContextPorts, 'remember' | 'epochFor' | 'formerRoute'> {
  env: Env
  settings(): Settings
  /** From `--autocompact`. */
  compactWindow: number | undefined
  cacheTtlMs: number
  /** Undefined unless this conversation has been planning. */
  planFile(): string | undefined
  jobs(): readonly JobInfo[]
  tasks: Tasks
}

export function contextPorts({
  env,
  settings,
  planFile,
  jobs,
  tasks,
  cacheTtlMs,
  compactWindow: flag,
  ...ports
}: Parts): ContextPorts {
  const { isAutoOff, compactWindow, compactPercent } = contextVariables(env)
  return {
    learned: new Map(),
    ...ports,
    tuning: () => ({
      isAuto: !isAutoOff && (settings().get('autoCompactEnabled') ?? true),
      compactWindow: flag ?? compactWindow ?? settings().get('autoCompactWindow'),
      compactPercent,
      cacheTtlMs,
    }),
    carried() {
      const path = planFile()
      const plan = path && existsSync(path) ? plainText(readFileSync(path)) : ''
      return [
        ...(isBlank(plan) ? [] : [`The plan, from ${path}:\n\n${plan.trim()}`]),
        ...jobs().map(
          ({ id, description, outputFile }) =>
            `Background job ${id} (${description}) is still running. Its output goes to ${outputFile}.`,
        ),
        ...tasks.running().map(({ id, description }) => `Background task ${id} (${description}) is still running.`),
      ]
    },
  }
}
