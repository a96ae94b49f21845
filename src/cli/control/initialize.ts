/** `initialize`: options that arrive on stdin in place of flags, and the account of the session that answers them. */
import * as z from 'zod/mini'
import { version } from '../../../package.json'
import { isObject, type JsonObject } from '../../core/content'
import { UserError } from '../../core/errors'
import type { Callback } from '../../core/link'
import { providerOf } from '../../core/model'
import { modelName } from '../../core/shapes'
import type { Session } from '../../runtime'
import type { Flags } from '../flags'
import { anyObject, fieldsOf } from './fields'
import type { Wire } from './wire'

/** The SDK's mark for where a prompt's cached part ends. All of Latigo's is cached. */
const BOUNDARY = '__SYSTEM_PROMPT_DYNAMIC_BOUNDARY__'

const [text, texts] = [z.nullish(z.string()), z.nullish(z.array(z.string()))]
const byName = <Value extends z.ZodMiniType>(value: Value) => z.nullish(z.record(z.string(), value))

const SHAPE = {
  systemPrompt: z.nullish(z.union([z.string(), z.array(z.string())])),
  appendSystemPrompt: text,
  planModeInstructions: text,
  hooks: byName(
    z.array(
      z.object({
        matcher: text,
        hookCallbackIds: z.array(z.string()),
        timeout: z.nullish(z.number().check(z.gt(0))),
        onFailure: z.nullish(z.enum(['continue', 'block'])),
      }),
    ),
  ),
  agents: byName(anyObject),
  sdkMcpServers: texts,
  sdkMcpServerConfigs: byName(z.object({ timeout: z.nullish(z.number()), tools: z.nullish(z.array(z.unknown())) })),
  sdkMcpServerManifests: byName(anyObject),
  mcpServers: z.nullish(anyObject),
  plugins: z.nullish(z.array(z.object({ path: z.string(), skipMcpDiscovery: z.nullish(z.boolean()) }))),
  settings: z.nullish(anyObject),
  jsonSchema: z.nullish(anyObject),
  skills: texts,
  title: text,
  toolAliases: byName(z.string()),
  forwardSubagentText: z.nullish(z.boolean()),
}

export type Initialization = ReturnType<typeof readInitialize>

export const readInitialize = (request: JsonObject) => fieldsOf(request, SHAPE)

export const shapesSession = (given: Initialization): boolean =>
  Object.values(given).some((value) => value && (typeof value !== 'object' || Object.keys(value).length > 0))

/** Ignoring one of these would let something run that the host meant to redirect or forbid. */
function refuseLoosening({ toolAliases, plugins, sdkMcpServerConfigs, settings }: Initialization, flags: Flags): void {
  const refusals = [
    Object.keys(toolAliases ?? {}).length > 0 && 'toolAliases. Deny the tools with disallowedTools',
    plugins?.some((each) => each.skipMcpDiscovery) && "a plugin's skipMcpDiscovery. Use strictMcpConfig",
    Object.values(sdkMcpServerConfigs ?? {}).some(({ tools }) => tools?.length) &&
      "a server's policy for each tool. Use allowedTools and disallowedTools",
    settings && flags.settings !== undefined && 'settings both here and in --settings. Give them in one place',
  ]
  const refusal = refusals.find(Boolean)
  if (refusal) throw new UserError(`In the request initialize, Latigo does not take ${refusal}.`)
}

export function flagsWith(given: Initialization, flags: Flags): Flags {
  refuseLoosening(given, flags)
  const { systemPrompt, planModeInstructions: forPlans, agents, settings, jsonSchema, plugins, title } = given
  const inProcess = (given.sdkMcpServers ?? []).map((name) => [
    name,
    { type: 'sdk', timeout: given.sdkMcpServerConfigs?.[name]?.timeout },
  ])
  const mcpServers = { ...given.mcpServers, ...Object.fromEntries(inProcess) }
  const appended = [given.appendSystemPrompt ?? flags.appendSystemPrompt, forPlans && `In plan mode:\n${forPlans}`]
  return {
    ...flags,
    ...(systemPrompt != null && {
      systemPrompt: [systemPrompt]
        .flat()
        .filter((part) => part !== BOUNDARY)
        .join('\n\n'),
    }),
    ...(appended.some(Boolean) && { appendSystemPrompt: appended.filter(Boolean).join('\n\n') }),
    ...(agents && Object.keys(agents).length > 0 && { agents: JSON.stringify(agents) }),
    ...(Object.keys(mcpServers).length > 0 && {
      mcpConfig: [...(flags.mcpConfig ?? []), JSON.stringify({ mcpServers })],
    }),
    ...(plugins && { pluginDir: [...(flags.pluginDir ?? []), ...plugins.map(({ path }) => path)] }),
    ...(settings && { settings: JSON.stringify(settings) }),
    ...(jsonSchema && { jsonSchema }),
    ...(title && !flags.resume && !flags.continue && { name: title }),
    ...(given.forwardSubagentText && { forwardSubagentText: true }),
  }
}

export const callbacksOf = ({ hooks }: Initialization, wire: Wire): Callback[] =>
  Object.entries(hooks ?? {}).flatMap(([event, groups]) =>
    groups.flatMap(({ matcher, hookCallbackIds, timeout, onFailure }) =>
      hookCallbackIds.map(
        (id): Callback => ({
          id,
          event,
          matcher: matcher?.trim() ?? '',
          timeout: timeout ?? undefined,
          onFailure: onFailure ?? undefined,
          async call(input, signal) {
            const request = { subtype: 'hook_callback', callback_id: id, input, tool_use_id: input.tool_use_id }
            const output = (await wire.request(request, signal)) ?? {}
            // A guard that says `false` must not pass for one with no opinion.
            if (!isObject(output)) throw new Error('its answer is not an object')
            return output
          },
        }),
      ),
    ),
  )

export const commandsShape = (commands: Session['slashCommands']): JsonObject[] =>
  commands.map(({ names: [name], summary, argument = '' }) => ({ name, description: summary, argumentHint: argument }))

export async function modelsShape(session: Session): Promise<JsonObject[]> {
  const models = await (await session.remote()).models()
  return models.map(({ argument, label, detail }) => ({
    value: modelName(argument),
    displayName: label,
    description: detail,
  }))
}

/** `isApplied` is false for a request that came too late to shape the session. */
export async function initializeReply(session: Session, isApplied: boolean): Promise<JsonObject> {
  const remote = await session.remote()
  const { chosen, all } = await remote.styles()
  const provider = providerOf(session.models[0].id)
  return {
    commands: commandsShape(session.slashCommands),
    agents: remote.agents(),
    models: await modelsShape(session),
    output_style: chosen,
    available_output_styles: all,
    account: {
      tokenSource: 'none',
      apiKeySource: session.keySource ?? 'none',
      apiProvider: provider === 'anthropic' ? 'firstParty' : provider,
    },
    latigo_version: version,
    pid: process.pid,
    hook_on_failure_supported: true,
    ...Object.fromEntries(
      ['hooks', 'mcp_servers', 'plugins', 'settings'].map((part) => [`${part}_applied`, isApplied]),
    ),
  }
}
