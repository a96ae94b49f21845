/** Follows the tools that come and go, against a tool list that is frozen. */
import { DEFERRED_TOPIC, deferredNotice, loadedOutright, specOf } from '../context/deferred'
import { CALL_TOOL, TOOL_SEARCH } from '../core/content'
import type { Conversation } from '../core/conversation'
import type { Epoch, Notice, Outfit } from '../core/entry'
import { messageOf } from '../core/errors'
import { memoize } from '../core/memoize'
import { amended, type Tool, type ToolSpec } from '../core/tool'
import { callTool, definitionOf, toolSearch } from '../tools/deferred'

interface Parts {
  /** The built-in tools that are rarely used. */
  own: readonly Tool[]
  /** What extensions offer now. */
  brought(): Tool[]
  isDenied(name: string): boolean
  /** By `--tools`. */
  named: readonly string[]
  conversation: Conversation
}

export interface Deferral {
  /** What the options decide, for an epoch's recipe. */
  fixedNames: string[]
  /** The one that is logged. */
  epoch(): Epoch | undefined
  /** The whole tool list of a new epoch, given the tools that are never deferred. */
  complete(fixed: readonly ToolSpec[], outfit: Outfit | undefined, mustSearch: boolean): ToolSpec[]
  /** Whether it lacks `ToolSearch`, and there are now tools that only that could reach. */
  isOutgrown(epoch: Epoch): boolean
  /** Every tool that could be deferred, and that the rules let the model know of. */
  offered(): Tool[]
  callable(): Tool[]
  notices(epoch: Epoch): Notice[]
}

const byName = (a: ToolSpec, b: ToolSpec) => (a.name < b.name ? -1 : 1)
const specIn = (epoch: Epoch | undefined, name: string) => epoch?.tools.find((spec) => spec.name === name)

/** A model may call a deferred tool from memory, or from its name alone. */
const teaching = (tool: Tool): Tool =>
  amended(tool, {
    validate(input) {
      try {
        return tool.validate(input)
      } catch (error) {
        throw new Error(`${messageOf(error)}\nIts definition: ${definitionOf(tool)}`)
      }
    },
  })

/** Answers for a tool that the frozen list still shows. */
function absent(spec: ToolSpec): Tool {
  const fail = (): never => {
    throw new Error(`${spec.name} is not available now: its MCP server is not connected, or no longer offers it.`)
  }
  return { ...spec, validate: fail, effects: fail, run: fail }
}

export function createDeferral({ own, brought, isDenied, named, conversation }: Parts): Deferral {
  const canSearch = !isDenied(TOOL_SEARCH) && !isDenied(CALL_TOOL)
  const all = () => [...own, ...brought()]
  // Sorted, so that the order in which servers answer changes nothing.
  const offered = () =>
    all()
      .filter(({ name }) => !isDenied(name))
      .sort(byName)
  const search = toolSearch(offered)
  const taught = memoize(teaching)
  const differsFrom = memoize((frozen: ToolSpec) =>
    memoize((tool: Tool) => JSON.stringify(frozen) !== JSON.stringify(specOf(tool))),
  )
  /** A small window does without the rarely used tools, unless a server needs `ToolSearch` anyway. */
  const isWorthSearch = (deferred: readonly Tool[], outfit: Outfit | undefined) =>
    canSearch && deferred.some(({ server }) => server || outfit !== 'compact')
  const missingFrom = (tools: readonly Tool[], epoch: Epoch | undefined) =>
    epoch?.tools.filter(({ name }) => name.startsWith('mcp__') && !tools.some((tool) => tool.name === name)) ?? []

  /** The built-in ones are named in the description, so that a session without servers needs no notice. */
  function searchSpec(deferred: readonly Tool[]): ToolSpec {
    const names = deferred.flatMap(({ name, server }) => (server ? [] : [name])).join(', ')
    return { ...specOf(search), description: search.description + (names && ` Among them: ${names}.`) }
  }

  return {
    fixedNames: [...own.map(({ name }) => name), ...(canSearch ? [TOOL_SEARCH] : [])],
    epoch: () => conversation.epoch,
    offered,

    complete(fixed, outfit, mustSearch) {
      const tools = offered()
      const isAskedFor = ({ name, server }: Tool) =>
        named.includes(name) || (!canSearch && (!!server || outfit !== 'compact'))
      const loaded = loadedOutright(tools, outfit, isAskedFor)
      const deferred = tools.filter((tool) => !loaded.includes(tool))
      const searches = mustSearch || isWorthSearch(deferred, outfit) || (canSearch && named.includes(TOOL_SEARCH))
      const builtIn = loaded.filter(({ server }) => !server).map(specOf)
      return [
        ...[...fixed, ...builtIn, ...(searches ? [searchSpec(deferred), specOf(callTool)] : [])].sort(byName),
        ...loaded
          .filter(({ server }) => server)
          .map(specOf)
          .sort(byName),
      ]
    },

    isOutgrown: (epoch) =>
      !specIn(epoch, TOOL_SEARCH) &&
      isWorthSearch(
        offered().filter(({ name }) => !specIn(epoch, name)),
        epoch.outfit,
      ),

    // With those that a rule denies, so that the gate can say which rule.
    callable() {
      const [tools, { epoch }] = [all(), conversation]
      return [
        ...(canSearch ? [search, callTool] : []),
        ...tools.map((tool) => (specIn(epoch, tool.name) || isDenied(tool.name) ? tool : taught(tool))),
        ...missingFrom(tools, epoch).map(absent),
      ]
    },

    notices(epoch) {
      const tools = offered()
      const described = specIn(epoch, TOOL_SEARCH)?.description.split(/\W+/)
      const isChanged = (tool: Tool) => {
        const frozen = tool.server && specIn(epoch, tool.name)
        return frozen && differsFrom(frozen)(tool)
      }
      const news = {
        deferred: described ? tools.filter(({ name }) => !specIn(epoch, name) && !described.includes(name)) : [],
        gone: missingFrom(tools, epoch).map(({ name }) => name),
        changed: described ? tools.filter(isChanged).map(({ name }) => name) : [],
      }
      const isDue = Object.values(news).some(({ length }) => length > 0) || conversation.notices.has(DEFERRED_TOPIC)
      return isDue ? [deferredNotice(news, epoch.outfit)] : []
    },
  }
}
