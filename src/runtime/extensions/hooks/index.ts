/** Hooks: the user's programs, run at fixed points of a session. */
import { isObject, type JsonObject } from '../../../core/content'
import type { ExtensionInfo, FireHooks } from '../../../core/extension'
import type { Request } from '../../../core/permission'
import { shortened } from '../../../core/text'
import { userHome } from '../../../host/app'
import type { SlashCommand } from '../../slash/command'
import type { Extension, Host, Site } from '../ports'
import { type Lifecycle, openLifecycle } from './lifecycle'
import { openRegistry } from './registry'
import { openScene, type Scene } from './scene'
import { type TurnHooks, type TurnParts, turnHooks } from './turn'

/** The hooks of one agent. */
export interface AgentHooks extends Pick<Scene, 'takeNews' | 'tell'> {
  fire: FireHooks
  add: Host['addHooks']
  forTurn(parts: Omit<TurnParts, 'restart'>): TurnHooks
  below(child: Host): AgentHooks
}

export interface SessionHooks
  extends Extension,
    AgentHooks,
    Pick<Lifecycle, 'reception' | 'start' | 'catchUp' | 'refreshSettings' | 'observe' | 'end'>,
    Pick<Scene, 'announce' | 'transcriptPath' | 'variables'> {}

const NONE = 'There are no hooks. Add them under "hooks" in a settings file; docs/hooks.md shows how.'

function listing(rows: ExtensionInfo[], { options }: Host): string {
  const place = { cwd: options.cwd, home: userHome(options.env) }
  const lines = ({ name, status, detail = 'has not run yet' }: ExtensionInfo) => [
    `  ${name}`,
    `    ${status === 'fail' ? 'not run: ' : ''}${detail}`,
  ]
  const files = [...Map.groupBy(rows, ({ source }) => source)]
  return files.map(([file, own]) => [shortened(file, place), ...own.flatMap(lines)].join('\n')).join('\n\n') || NONE
}

/** For `if`, where the event is about a command that no tool runs. */
function requestIn({ tool_name, tool_input }: JsonObject, cwd: string): Request | undefined {
  if (!isObject(tool_input) || typeof tool_input.command !== 'string') return undefined
  return { tool: String(tool_name), input: tool_input, effects: [{ kind: 'exec', script: tool_input.command, cwd }] }
}

function agentHooks(scene: Scene, restart: TurnParts['restart']): AgentHooks {
  return {
    takeNews: scene.takeNews,
    tell: scene.tell,
    add: scene.registry.add,
    forTurn: (parts) => turnHooks(scene, { ...parts, restart }),
    async fire(event, subject, fields, signal) {
      const request = requestIn(fields, scene.cwd())
      const { blocked, stop, context, specific } = await scene.fire(event, subject, fields, signal, request)
      return { blocked: blocked ?? stop, stop, context, specific }
    },
    below: (child) =>
      agentHooks(openScene(child, { wake: child.wake, promptIds: scene.promptIds }, scene), async () => {}),
  }
}

export async function openHooks(host: Host): Promise<SessionHooks> {
  const scene: Scene = openScene(host, { wake: (news) => life.wake(news), promptIds: () => life.promptIds() })
  const life = openLifecycle(scene)
  const { registry, announce, transcriptPath, variables, close } = scene
  const command: SlashCommand = {
    names: ['hooks'],
    summary: 'list the hooks, with their sources and last results',
    async answer() {
      await life.refreshSettings()
      return listing(registry.report(), host)
    },
  }
  return {
    ...life,
    ...agentHooks(scene, life.restart),
    announce,
    transcriptPath,
    variables,
    close,
    report: registry.report,
    commands: () => [command],
  }
}

export async function inspectHooks(site: Site): Promise<ExtensionInfo[]> {
  // The rows say it all.
  return openRegistry({ ...site, warn() {} }).report()
}
