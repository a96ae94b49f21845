/** An agent that others can reach runs sandboxed, whatever its owner has allowed for their own work. */
import type { SessionOptions } from '../../runtime'
import type { AgentConfig } from '../configuration'

const IMPOSED = {
  sandbox: { enabled: true, failIfUnavailable: true, allowUnsandboxedCommands: false },
  permissions: {
    blockReadsOutsideWorkingDirectories: true,
    blockWritesOutsideWorkingDirectories: true,
    disableBypassPermissionsMode: 'disable',
  },
  // Hooks run outside the sandbox, often on files that anyone could have written.
  disableAllHooks: true,
}

const IGNORED = [
  ...['allow', 'additionalDirectories', 'defaultMode'].map((key) => `permissions.${key}`),
  ...[
    'enabled',
    'failIfUnavailable',
    'allowUnsandboxedCommands',
    'autoAllowBashIfSandboxed',
    'excludedCommands',
    'enableWeakerNestedSandbox',
    'filesystem.allowRead',
    'filesystem.allowWrite',
    'network.allowedDomains',
    'network.allowUnixSockets',
    'network.allowAllUnixSockets',
    'network.allowLocalBinding',
    'network.httpProxyPort',
    'network.socksProxyPort',
  ].map((key) => `sandbox.${key}`),
  'passKeyVariables',
]

export const sandboxed = (options: SessionOptions, { allow }: AgentConfig): SessionOptions => ({
  ...options,
  imposed: { ...options.imposed, 'An agent that others can reach': JSON.stringify(IMPOSED) },
  ignoredSettings: IGNORED,
  allowedTools: allow,
  extraFolders: [],
  permissionMode: options.permissionMode === 'bypassPermissions' ? 'default' : options.permissionMode,
  mayBypass: false,
  noLanguageServers: true,
})
