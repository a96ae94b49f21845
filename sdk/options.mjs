/** Turns options into a command line, and into the fields of `initialize`. */
/** @import { Options } from './types/index.mjs' */
import { jsonSchemaOf } from './schema.mjs'

const PROTOCOL = ['--input-format=stream-json', '--output-format=stream-json', '--await-initialize']

/** @typedef {(value: unknown, name: string) => string[]} ToFlags */

/** @type {(name: string, kind: string) => never} */
function refuse(name, kind) {
  throw new TypeError(`The option ${name} must be ${kind}.`)
}

/**
 * Joined by `=`, so that no value can pass for a flag.
 * @type {(flag: string) => ToFlags}
 */
const valued = (flag) => (value, name) =>
  typeof value === 'string' || typeof value === 'number' ? [`--${flag}=${value}`] : refuse(name, 'a string or a number')

/** @type {(flag: string, when?: boolean) => ToFlags} */
const toggle =
  (flag, when = true) =>
  (value, name) => {
    if (typeof value !== 'boolean') refuse(name, 'true or false')
    return value === when ? [`--${flag}`] : []
  }

/** @type {(flag: string, none?: string[]) => ToFlags} */
const list =
  (flag, none = []) =>
  (values, name) => {
    if (!Array.isArray(values)) refuse(name, 'an array')
    return values.length > 0 ? values.flatMap((value) => valued(flag)(value, name)) : none
  }

/**
 * For an option that travels some other way.
 * @type {(kind: 'string' | 'boolean' | 'function' | 'object') => ToFlags}
 */
const noFlag = (kind) => (value, name) =>
  typeof value === kind && value !== null && !Array.isArray(value) ? [] : refuse(name, `of the type ${kind}`)

/** @type {Record<keyof Options, ToFlags>} */
const FLAGS = {
  model: valued('model'),
  fallbackModel: valued('fallback-model'),
  effort: valued('effort'),
  maxTurns: valued('max-turns'),
  maxBudgetUsd: valued('max-budget-usd'),
  verify: valued('verify'),
  includePartialMessages: toggle('include-partial-messages'),
  tools: list('tools', ['--tools=']),
  allowedTools: list('allowed-tools'),
  disallowedTools: list('disallowed-tools'),
  permissionMode: valued('permission-mode'),
  allowDangerouslySkipPermissions: toggle('allow-dangerously-skip-permissions'),
  additionalDirectories: list('add-dir'),
  canUseTool: (value, name) => [...noFlag('function')(value, name), '--permission-prompt-tool=stdio'],
  settings: (value, name) => (typeof value === 'string' ? valued('settings') : noFlag('object'))(value, name),
  settingSources: list('setting-sources', ['--setting-sources=']),
  trust: toggle('trust'),
  resume: valued('resume'),
  continue: toggle('continue'),
  forkSession: toggle('fork-session'),
  sessionId: valued('session-id'),
  persistSession: toggle('no-session-persistence', false),
  extraArgs: (flags, name) => [
    ...noFlag('object')(flags, name),
    ...Object.entries(flags ?? {}).flatMap(([flag, value]) =>
      value === null ? `--${flag}` : valued(flag)(value, `${name}.${flag}`),
    ),
  ],
  cwd: noFlag('string'),
  env: noFlag('object'),
  signal: (value, name) => (typeof Object(value).throwIfAborted === 'function' ? [] : refuse(name, 'an AbortSignal')),
  systemPrompt: noFlag('string'),
  appendSystemPrompt: noFlag('string'),
  verbatimPrompts: noFlag('boolean'),
  outputFormat: noFlag('object'),
  mcpServers: (servers, name) => [
    ...noFlag('object')(servers, name),
    ...Object.entries(servers ?? {}).flatMap(([server, entry]) => noFlag('object')(entry, `${name}.${server}`)),
  ],
  hooks: noFlag('object'),
  stderr: noFlag('function'),
  pathToLatigoExecutable: noFlag('string'),
}

/** @type {(options: Options) => string[]} */
export function argumentsOf(options) {
  const given = Object.entries(options).filter(([, value]) => value !== undefined)
  const flags = given.flatMap(([name, value]) => {
    // A misspelt restriction must not fall away.
    if (!Object.hasOwn(FLAGS, name)) throw new TypeError(`There is no option ${name}. See latigo/docs/sdk.md.`)
    return FLAGS[/** @type {keyof Options} */ (name)](value, name)
  })
  return [...PROTOCOL, '--replay-user-messages', ...flags]
}

/**
 * What may be long or secret goes over the pipe, since anyone on the machine can read a command line.
 * @type {(options: Options) => object}
 */
export function configurationOf({ systemPrompt, appendSystemPrompt, outputFormat, settings, mcpServers = {} }) {
  return {
    systemPrompt: systemPrompt === undefined ? undefined : [systemPrompt],
    appendSystemPrompt,
    jsonSchema: outputFormat && jsonSchemaOf(outputFormat.schema, 'outputFormat'),
    settings: typeof settings === 'string' ? undefined : settings,
    mcpServers: Object.fromEntries(Object.entries(mcpServers).filter(([, { type }]) => type !== 'sdk')),
  }
}
