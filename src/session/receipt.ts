/** The receipt, as a fold over one turn's entries. */
import { type FileChange, type FileState, isSame } from '../core/change'
import type { Fact } from '../core/entry'
import type { Checked, CheckRun, Receipt } from '../core/receipt'
import { isInside } from '../core/text'

/** Each path's first and latest state. */
type Net = Map<string, FileChange>

function add(net: Net, files: readonly FileChange[]): void {
  for (const change of files) {
    const { path, before } = net.get(change.path) ?? change
    net.set(path, { path, ...(before && { before }), ...(change.after && { after: change.after }) })
  }
}

const unlessFolder = (state: FileState | undefined) => (state?.type === 'folder' ? undefined : state)

const changedPaths = (net: Net): string[] =>
  [...net.values()]
    .filter(({ before, after }) => !isSame(unlessFolder(before), unlessFolder(after)))
    .map(({ path }) => path)

export function checkedBy(fact: Fact): Checked | undefined {
  if (fact.kind === 'verify') return { checks: fact.checks, mayEditAfterChecks: false }
  if (fact.kind === 'child_checks') return fact.checked
  return fact.kind === 'tool_result' && fact.view?.type === 'shell' ? fact.view.checked : undefined
}

/** Adds to `kept` what the receipt needs of a fact. A long turn must not hold on to all that compaction has dropped. */
export function keepForReceipt(kept: Fact[], fact: Fact): void {
  if (fact.kind === 'changes' || fact.kind === 'verify' || fact.kind === 'child_checks') kept.push(fact)
  if (fact.kind !== 'tool_result') return
  const { kind, callId, isError } = fact
  const last = kept.at(-1)
  if (checkedBy(fact)) kept.push({ ...fact, content: [] })
  // An id can come again after a compaction, and these changes must not pass for the earlier call's.
  else if (last?.kind === 'changes' && last.callId === callId) kept.push({ kind, callId, isError, content: [] })
}

/** `isWork` is false for a file that is no part of the job, as memory is not. */
export function receiptOf(facts: readonly Fact[], isWork: (path: string) => boolean): Receipt {
  const byCall = new Map(
    facts.flatMap((fact) => (fact.kind === 'tool_result' || fact.kind === 'child_checks' ? [[fact.callId, fact]] : [])),
  )
  let checks: CheckRun[] = []
  const inTurn: Net = new Map()
  let sinceCheck: Net = new Map()
  const counted = new Set<Checked>()

  for (const fact of facts) {
    // A call's checks count at its changes or its result, whichever is logged first.
    const source = fact.kind === 'changes' ? byCall.get(fact.callId ?? '') : fact
    const checked = source && checkedBy(source)
    if (checked && !counted.has(checked)) {
      counted.add(checked)
      // One with no known result may never have run, so it vouches for nothing.
      const known = checked.checks.filter(({ exitCode }) => exitCode !== null)
      if (known.length > 0 && changedPaths(sinceCheck).length > 0)
        checks = checks.map((run) => ({ ...run, isStale: true }))
      const worktree = source.kind === 'child_checks' && source.worktree
      const unseen = worktree ? [...sinceCheck].filter(([path]) => !isInside(worktree, path)) : []
      if (known.length > 0) sinceCheck = new Map(known.some(({ isAside }) => isAside) ? inTurn : unseen)
      checks.push(...checked.checks)
    }
    if (fact.kind !== 'changes') continue
    const files = fact.files.filter(({ path }) => isWork(path))
    add(inTurn, files)
    if (checked?.mayEditAfterChecks ?? true) add(sinceCheck, files)
  }
  return {
    filesChanged: changedPaths(inTurn).sort(),
    checks,
    editedAfterLastCheck: changedPaths(sinceCheck).length > 0,
  }
}
