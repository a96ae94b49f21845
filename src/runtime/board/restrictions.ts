/** What binds an agent here, as settings that bind it in another checkout, on another machine. */
import { relative } from 'node:path'
import type { Behavior } from '../../core/permission'
import { isInside } from '../../core/text'
import { gitRoot } from '../../host/git'
import { realPath } from '../../host/paths'
import { KNOWN, type Rule } from '../../permissions/rules/parse'
import { literalPattern } from '../../permissions/rules/paths'
import type { Host } from '../extensions/ports'

/** As rules, these names would close every path to Read or Edit, or the way to the deferred tools. */
const NO_RULE = /^(Glob|Grep|LS|apply_patch|ToolSearch|CallTool|BashOutput)$/

/** A path rule is written anew from the folders that it covers, since its own anchor means nothing there. */
function portable({ text, tool, scope, field, fence }: Rule, checkout: string, home: string): string[] {
  if (scope.kind !== 'path' || field) return [text]
  // Out of its own file, an exception could lift another's rule.
  if (scope.isException || fence) return []
  const below = (folder: string, base: string) => (isInside(folder, base) ? literalPattern(relative(folder, base)) : undefined)
  return scope.pattern.roots.flatMap(({ base, glob }) => {
    const starts = { '/': below(checkout, base), '~/': below(home, base), '//': below('/', base) }
    return Object.entries(starts).flatMap(([lead, fixed]) =>
      fixed === undefined ? [] : `${tool}(${lead}${[fixed, glob].filter(Boolean).join('/') || '**'})`,
    )
  })
}

export function restrictionsOf({ gate, mayUse, options }: Host): string {
  const { rules, home, projectKeptFrom, mode, neverAsk, blockReadsOutside, blockWritesOutside } = gate.policy()
  const checkout = realPath(gitRoot(gate.folder()) ?? gate.folder())
  const written = (behavior: Behavior) =>
    rules.filter((rule) => rule.behavior === behavior).flatMap((rule) => portable(rule, checkout, home))
  const isWithheld = (tool: string) => !mayUse(tool) || options.tools?.includes(tool) === false
  const withheld = [...KNOWN.filter((tool) => !NO_RULE.test(tool) && isWithheld(tool)), ...(mayUse('mcp__any__tool') ? [] : ['mcp__*'])]
  const permissions = {
    deny: [...new Set([...written('deny'), ...withheld, ...(projectKeptFrom ? ['Edit(/**)'] : [])])],
    ask: [...new Set(written('ask'))],
    ...((neverAsk || mode === 'dontAsk') && { denyInsteadOfPrompting: true }),
    ...(blockReadsOutside && { blockReadsOutsideWorkingDirectories: true }),
    ...(blockWritesOutside && { blockWritesOutsideWorkingDirectories: true }),
  }
  return JSON.stringify({ permissions })
}
