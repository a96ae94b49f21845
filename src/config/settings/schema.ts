/** Every setting, once. Validation, the JSON Schema and the reference page all come from here. */
import * as z from 'zod/mini'
import { CACHE_TTLS } from '../../core/cache'
import { EFFORTS } from '../../core/model'
import { USER_MODES } from '../../core/permission'
import { ANY, flag, IF_ON, type Key, list, map, PERSONAL, port, text, value } from './key'
import { PROVIDER } from './provider'

export type { Key }

const megabytes = z.number().check(z.gte(1))
const line = z.optional(z.string())
const serverMatcher = z.looseObject({
  serverName: z.optional(text),
  serverCommand: z.optional(z.array(z.string())),
  serverUrl: z.optional(text),
})
const SKILL_LIMITS = ['name-only', 'user-invocable-only', 'off'] as const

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

  agent: value(text, 'The kind of agent that the main one is, as for `--agent`. See docs/agent-types.md.'),
  'agents.maxConcurrent': value(z.int().check(z.gte(1), z.lte(100)), 'How many child agents work at once. Default 10.'),
  'agents.maxDepth': value(z.int().check(z.gte(1), z.lte(10)), 'How many levels of children there may be. Default 3.'),

  // Each handler is checked apart, so that a broken one disables only itself.
  hooks: map(z.unknown(), 'Hooks, by event. Those of every layer run. See docs/hooks.md.'),
  disableAllHooks: value(flag, 'Turns hooks off. Only managed settings can turn off managed hooks.'),
  allowManagedHooksOnly: value(flag, 'Only the hooks in managed settings run.', { from: 'managed' }),
  allowedHttpHookUrls: value(z.array(text), 'If set, the only URLs that hooks may post to. `*` matches anything.'),

  // Checked where a plugin's servers are, so that both get the same messages.
  lspServers: map(z.unknown(), 'Language servers by name, or `false` to turn one off. See docs/language-servers.md.'),
  lspAutoDetect: value(flag, 'Uses well-known language servers found on `PATH`. On, unless the sandbox is.', {
    untrusted: [false],
  }),
  lspWaitSeconds: value(z.number().check(z.gte(0)), "How long an edit waits for the file's new errors. 3 by default."),

  enableAllProjectMcpServers: value(
    flag,
    "If false, only those of a trusted project's MCP servers start that `enabledMcpjsonServers` names.",
    { untrusted: [false] },
  ),
  enabledMcpjsonServers: list(
    text,
    "A project's MCP servers that start although `enableAllProjectMcpServers` is false.",
  ),
  disabledMcpjsonServers: list(text, "A project's MCP servers that never start.", ANY),
  // One value, since an empty list means something: that none may start. Any value passes, since a list that was
  // ignored for one slip would let every server start.
  allowedMcpServers: value(
    z.unknown().check(z.meta({ type: 'array' })),
    "Only these MCP servers may start, each by `serverName`, `serverCommand` or `serverUrl`. Every layer's list counts.",
  ),
  deniedMcpServers: list(serverMatcher, 'MCP servers that never start, written as in `allowedMcpServers`.', ANY),
  allowManagedMcpServersOnly: value(flag, 'Only the `allowedMcpServers` of managed settings count.', {
    from: 'managed',
  }),

  // Sources are checked where they are used, which can say what is wrong, and can fail closed.
  enabledPlugins: map(flag, 'Turns plugins on and off, by `name@marketplace`. See docs/plugins.md.'),
  extraKnownMarketplaces: map(z.unknown(), 'Marketplaces to install from, by name, each as `{"source": {…}}`.'),
  pluginConfigs: map(
    z.unknown(),
    'The options of plugins, by `name@marketplace`, each as `{"options": {…}}`.',
    PERSONAL,
  ),
  // A single value, since an empty list has a meaning.
  strictKnownMarketplaces: value(
    z.unknown().check(z.meta({ type: 'array' })),
    'If set, the list of the only sources that plugins may come from.',
    { from: 'managed' },
  ),
  blockedMarketplaces: list(z.unknown(), 'Sources that plugins may never come from.', { from: 'managed' }),

  outputStyle: value(text, 'The output style, by name. See docs/output-styles.md.', ANY),
  skillOverrides: map(z.enum(['on', ...SKILL_LIMITS]), 'Hides skills, or their descriptions, by name.', {
    untrusted: SKILL_LIMITS,
  }),
  disableSkillShellExecution: value(flag, 'Skills run none of their inline commands. Any layer can turn it on.', IF_ON),
  attribution: value(
    z.union([flag, z.looseObject({ commit: line, pr: line })]),
    'What `/commit` and `/pull-request` end their text with, as `{"commit": "…", "pr": "…"}`. Nothing by default.',
    ANY,
  ),
  includeCoAuthoredBy: value(flag, 'The older form of `attribution`: `true` names Latigo.', ANY),

  'webSearch.useProvider': value(
    flag,
    "Whether WebSearch uses the model provider's own search. By default, only on the vendor's own server.",
  ),
  'webSearch.searxngUrl': value(text, 'The address of a SearXNG server, for WebSearch. See docs/web.md.'),
  'webSearch.braveUrl': value(text, "Brave's search endpoint, which is sent `BRAVE_API_KEY`.", PERSONAL),

  'worktree.baseRef': value(
    z.enum(['head', 'fresh']),
    'What a new worktree starts from: `head`, the default, or `fresh`, for `origin/HEAD` as last fetched.',
  ),
  'worktree.symlinkDirectories': list(text, 'Folders of the checkout, such as `node_modules`, that worktrees link to.'),
  'worktree.sparsePaths': list(text, 'The only folders to check out in a worktree.'),

  'workflows.cpuSeconds': value(
    z.number().check(z.gte(0.1), z.lte(600)),
    "How long a workflow's script may compute in all. Waiting for agents does not count. Default 10.",
  ),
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
