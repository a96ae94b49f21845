/** The flags that take something away, as the options that do it. */
import type { SessionOptions } from '../runtime'
import type { Flags } from './flags'

const RUNS_CODE_OR_FETCHES = ['Bash', 'Monitor', 'Workflow', 'WebFetch']

const restrictedPolicy = (named: string[] = []) => ({
  permissions: {
    deny: RUNS_CODE_OR_FETCHES.filter((tool) => !named.includes(tool)),
    blockReadsOutsideWorkingDirectories: true,
    blockWritesOutsideWorkingDirectories: true,
    disableBypassPermissionsMode: 'disable',
    // Its classifier could approve a write to settings, which only a person or a host may.
    disableAutoMode: 'disable',
  },
  disableSkillShellExecution: true,
})

export const confinement = ({
  managedSettings,
  restricted,
  safeMode,
  bare,
  tools,
}: Flags): Partial<SessionOptions> => ({
  imposed: {
    ...(managedSettings !== undefined && { '--managed-settings': managedSettings }),
    ...(restricted && { '--restricted': JSON.stringify(restrictedPolicy(tools)) }),
  },
  ...(restricted && { settingSources: [], noLanguageServers: true }),
  ...(safeMode && { bare: true, keepsTools: !bare }),
})
