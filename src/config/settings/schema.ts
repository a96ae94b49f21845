/** Every setting, once. Validation, the JSON Schema and the reference page all come from here. */
import * as z from 'zod/mini'
import { CACHE_TTLS } from '../../core/cache'
import { EFFORTS } from '../../core/model'
import { USER_MODES } from '../../core/permission'
import { HOOKS_KEYS } from './keys/hooks'
import { ANY, flag, IF_ON, type Key, list, map, PERSONAL, port, text, value } from './keys/key'
import { KINDS_KEYS } from './keys/kinds'
import { LSP_KEYS } from './keys/lsp'
import { MCP_KEYS } from './keys/mcp'
import { PLUGINS_KEYS } from './keys/plugins'
import { SKILLS_KEYS } from './keys/skills'
import { AGENTS_KEYS } from './keys/subagents'
import { WEB_KEYS } from './keys/web'
import { WORKFLOWS_KEYS } from './keys/workflows'
import { WORKTREES_KEYS } from './keys/worktrees'
import { PROVIDER } from './provider'

export type { Key }

const megabytes = z.number().check(z.gte(1))

export const KEYS = {
  model: value(text, 'The model, as for `--model`.'),
  fallbackModel: list(text, 'Models that take over, as for `--fallback-model`. The highest file replaces the rest.'),
  smallModel: value(
    text,
    'The model for side calls, such as picking memories. By default, a small one of the same provider.',
  ),
  availableModels: list(text, 'If set, the only models that may be used. A managed list replaces all others.'),
  effortLevel: value(z.enum(EFFORTS), 'How hard the model thinks, as for `--effort`.'),
  promptCacheTtl: value(z.enum(CACHE_TTLS), 'How long Claude keeps a prompt cached. `5m` by default.'),
  providers: map(PROVIDER, 'Providers of your own, and changes to the built-in ones, by name. See docs/catalog.md.'),
  apiKeyHelper: value(text, 'A shell command that prints the Anthropic key.'),
  passKeyVariables: list(text, 'Key variables that commands and other child processes get all the same, by name.'),
  env: map(
    z.union([z.string(), z.number(), flag]),
    'Variables for Latigo and its commands. A project cannot move the home or configuration folders.',
  ),
  autoBackgroundSeconds: value(
    z.number().check(z.gte(0)),
    'Moves a command that runs this long to the background.',
    ANY,
  ),
  autoCompactEnabled: value(flag, 'Compacts the conversation before the window is full. On by default.'),
  autoCompactWindow: value(z.int().check(z.gte(1000)), 'Compacts as if the window held only this many tokens.'),
  claudeMdExcludes: list(
    text,
    'Instruction files to leave out, as globs on absolute paths. Managed files always load.',
  ),
  autoMemoryEnabled: value(flag, 'Reads and keeps memory. On by default.', { untrusted: [false] }),
  autoMemoryDirectory: value(text, 'The folder for memory, in place of one for each project.', PERSONAL),
  checks: list(text, 'More commands that count as checks in the receipt, as patterns like those in `Bash(...)`.'),

  theme: value(text, "The terminal's colours: `dark`, `light`, `dark-daltonized` or `light-daltonized`.", ANY),
  editorMode: value(z.enum(['normal', 'vim', 'emacs']), "The prompt's keys. `emacs` is the same as `normal`.", ANY),
  preferredNotifChannel: value(
    text,
    'How the terminal says that the agent waits: `auto`, `terminal_bell`, `iterm2`, `iterm2_with_bell`, `kitty`, `ghostty` or `notifications_disabled`.',
    ANY,
  ),
  screenReader: value(flag, 'Prints plain lines, and never redraws them.', ANY),
  'statusLine.command': value(text, 'A shell command whose output replaces the footer.'),
  'statusLine.type': value(text, '`command`, if it is given. Any other type turns the status line off.'),
  'statusLine.padding': value(z.number().check(z.gte(0)), 'Columns to leave ahead of the status line.'),
  'statusLine.refreshInterval': value(z.number().check(z.gte(0)), 'Also runs the command every this many seconds.'),

  'checkpoints.maxStoreMegabytes': value(
    megabytes,
    'The size of the checkpoint store, which all projects share. 1000 by default.',
    PERSONAL,
  ),
  'checkpoints.maxFileMegabytes': value(megabytes, 'Larger files are left out of checkpoints. 5 by default.'),

  'permissions.deny': list(text, 'Rules for calls that never run.', ANY),
  'permissions.ask': list(text, 'Rules for calls that always need approval.', ANY),
  'permissions.allow': list(text, 'Rules for calls that run unasked.'),
  'permissions.defaultMode': value(
    z.enum([...USER_MODES, 'manual']),
    'The starting mode. A project cannot choose `auto` or `bypassPermissions`.',
    { untrusted: ['plan'] },
  ),
  'permissions.additionalDirectories': list(text, 'More working directories, as for `--add-dir`.'),
  'permissions.blockReadsOutsideWorkingDirectories': value(
    flag,
    'Denies those reads in every mode. Any layer can turn it on.',
    IF_ON,
  ),
  'permissions.blockWritesOutsideWorkingDirectories': value(
    flag,
    'Denies those writes in every mode. Any layer can turn it on.',
    IF_ON,
  ),
  'permissions.denyInsteadOfPrompting': value(flag, 'Denies whatever would ask. Any layer can turn it on.', IF_ON),
  'permissions.disableBypassPermissionsMode': value(z.literal('disable'), 'Forbids `bypassPermissions`.', IF_ON),
  'permissions.disableAutoMode': value(z.literal('disable'), 'Forbids `auto`.', IF_ON),
  allowManagedPermissionRulesOnly: value(
    flag,
    'Only managed settings may allow. Deny and ask rules still count from everywhere.',
    { from: 'managed' },
  ),

  'autoMode.environment': list(text, "Facts for auto mode's classifier, such as which hosts are yours.", PERSONAL),
  'autoMode.allow': list(text, 'In plain words, what the classifier should let through.', PERSONAL),
  'autoMode.soft_deny': list(
    text,
    'In plain words, what the classifier should block unless you asked for it.',
    PERSONAL,
  ),

  'sandbox.enabled': value(flag, 'Runs shell commands in the sandbox.', IF_ON),
  'sandbox.failIfUnavailable': value(flag, 'Exits at the start if the sandbox cannot run.', IF_ON),
  'sandbox.autoAllowBashIfSandboxed': value(flag, 'Sandboxed commands run unasked. Deny and ask rules still bind.', {
    untrusted: [false],
  }),
  'sandbox.allowUnsandboxedCommands': value(
    flag,
    'Whether the model may ask to run a command outside the sandbox. On by default.',
    { untrusted: [false] },
  ),
  'sandbox.excludedCommands': list(text, 'Shell patterns that run outside the sandbox, under the usual rules.'),
  'sandbox.filesystem.allowWrite': list(text, 'More paths that commands may write.'),
  'sandbox.filesystem.denyWrite': list(text, 'Paths that commands may not write.', ANY),
  'sandbox.filesystem.denyRead': list(text, 'Paths that commands may not read.', ANY),
  'sandbox.filesystem.allowRead': list(text, 'Exceptions to `denyRead`.'),
  'sandbox.network.allowedDomains': list(text, 'Hosts that commands may reach.'),
  'sandbox.network.deniedDomains': list(text, 'Hosts that commands may never reach.', ANY),
  'sandbox.network.allowUnixSockets': list(text, 'Sockets that commands may open, on macOS.'),
  'sandbox.network.allowAllUnixSockets': value(flag, 'Lets commands open any Unix socket.'),
  'sandbox.network.allowLocalBinding': value(flag, 'Lets commands use local ports, on macOS.'),
  'sandbox.network.httpProxyPort': value(port, "A local HTTP proxy of your own, in place of the sandbox's filter."),
  'sandbox.network.socksProxyPort': value(port, "A local SOCKS proxy of your own, in place of the sandbox's filter."),
  'sandbox.enableWeakerNestedSandbox': value(
    flag,
    'Lets the sandbox start inside an unprivileged container, with weaker isolation.',
  ),

  ...KINDS_KEYS,
  ...AGENTS_KEYS,
  ...HOOKS_KEYS,
  ...LSP_KEYS,
  ...MCP_KEYS,
  ...PLUGINS_KEYS,
  ...SKILLS_KEYS,
  ...WEB_KEYS,
  ...WORKTREES_KEYS,
  ...WORKFLOWS_KEYS,
} satisfies Record<string, Key>

export type KeyName = keyof typeof KEYS
export type ValueOf<Name extends KeyName> = z.output<(typeof KEYS)[Name]['schema']>

/** The settings file as one nested schema. Other keys pass, since Claude Code's files hold more. */
export function fileSchema(prefix = ''): z.ZodMiniType {
  const names = new Set(
    Object.keys(KEYS)
      .filter((name) => name.startsWith(prefix))
      .map((name) => name.slice(prefix.length).split('.')[0]),
  )
  const field = (name: string) => {
    const known: Key | undefined = KEYS[name as KeyName]
    if (!known) return fileSchema(`${name}.`)
    return { value: known.schema, list: z.array(known.schema), map: z.record(z.string(), known.schema) }[
      known.shape
    ].check(z.describe(known.about))
  }
  return z.looseObject(Object.fromEntries([...names].map((name) => [name, z.optional(field(prefix + name))])))
}
