/** What binds an agent here, as settings that bind it in another checkout, on another machine. */
import { relative } from 'node:path'
import { AGENT_TOOL } from '../../core/agent'
import { CALL_TOOL, TOOL_SEARCH } from '../../core/content'
import { APPLY_PATCH } from '../../core/patch'
import type { Behavior } from '../../core/permission'
import { isInside } from '../../core/text'
import { gitRoot } from '../../host/git'
import { realPath } from '../../host/paths'
import { KNOWN, type Rule, toolNamed } from '../../permissions/rules/parse'
import { literalPattern } from '../../permissions/rules/paths'
import { mayStart } from '../agents/role'
import type { Host } from '../extensions/ports'

/** They come with other tools, whatever a list says. */
const IMPLIED = [APPLY_PATCH, TOOL_SEARCH, CALL_TOOL]

/** A path rule is written anew from the folders that it covers, since its own anchor means nothing there. */
function portable({ text, tool, scope, field, fence }: Rule, checkout: string, home: string): string[] {
  if (scope.kind !== 'path' || field) return [text]
  // Out of its own file, an exception could lift another's rule.
  if (scope.isException || fence) return []
  const below = (folder: string, base: string) =>
    isInside(folder, base) ? literalPattern(relative(folder, base)) : undefined
  return scope.pattern.roots.flatMap(({ base, glob }) => {
    const starts = { '/': below(checkout, base), '~/': below(home, base), '//': below('/', base) }
    return Object.entries(starts).flatMap(([lead, fixed]) =>
      fixed === undefined ? [] : `${tool}(${lead}${[fixed, glob].filter(Boolean).join('/') || '**'})`,
    )
  })
}

/** As deny rules: the tools and the types of agent that flags and definitions have taken away. */
function withheldFrom(host: Host): string[] {
  const { mayUse, options, definitions } = host
  const isOffered = (tool: string) => mayUse(tool) && (options.tools?.map(toolNamed).includes(tool) ?? true)
  const closed = mayUse(AGENT_TOOL) ? definitions.all().filter((kind) => !mayStart(host, kind)) : []
  return [
    ...KNOWN.filter((tool) => !IMPLIED.includes(tool) && !isOffered(tool)),
    ...(mayUse('mcp__any__tool') ? [] : ['mcp__*']),
    ...closed.map(({ name }) => `${AGENT_TOOL}(${name})`),
  ]
}

export function restrictionsOf(host: Host): string {
  const { gate } = host
  const { rules, home, projectKeptFrom, mode, neverAsk, blockReadsOutside, blockWritesOutside } = gate.policy()
  const checkout = realPath(gitRoot(gate.folder()) ?? gate.folder())
  const written = (behavior: Behavior) =>
    rules.filter((rule) => rule.behavior === behavior).flatMap((rule) => portable(rule, checkout, home))
  const permissions = {
    deny: [...new Set([...written('deny'), ...withheldFrom(host), ...(projectKeptFrom ? ['Edit(/**)'] : [])])],
    ask: [...new Set(written('ask'))],
    ...((neverAsk || mode === 'dontAsk') && { denyInsteadOfPrompting: true }),
    ...(blockReadsOutside && { blockReadsOutsideWorkingDirectories: true }),
    ...(blockWritesOutside && { blockWritesOutsideWorkingDirectories: true }),
  }
  return JSON.stringify({ permissions })
}
