/** The receipt, as a fold over one turn's entries. */
import type { FileChange, FileState } from '../core/change'
import type { Fact } from '../core/entry'
import type { Checked, CheckRun, Receipt } from '../core/receipt'

/** Each path's first and latest state. */
type Net = Map<string, FileChange>

function add(net: Net, files: readonly FileChange[]): void {
  for (const change of files) {
    const { path, before } = net.get(change.path) ?? change
    net.set(path, { path, ...(before && { before }), ...(change.after && { after: change.after }) })
  }
}

/** A folder counts as nothing, and a file whose bytes were not kept as unlike any other. */
function isSame(a: FileState | undefined, b: FileState | undefined): boolean {
  if (a?.type === 'file') return b?.type === 'file' && !!a.content && a.content === b.content && a.mode === b.mode
  if (a?.type === 'link') return b?.type === 'link' && a.target === b.target
  return !b || b.type === 'folder'
}

const changedPaths = (net: Net): string[] =>
  [...net.values()].filter(({ before, after }) => !isSame(before, after)).map(({ path }) => path)

function checkedBy(fact: Fact): Checked | undefined {
  if (fact.kind === 'verify') return { checks: fact.checks, mayEditAfterChecks: false }
  return fact.kind === 'tool_result' && fact.view?.type === 'shell' ? fact.view.checked : undefined
}

export function receiptOf(facts: readonly Fact[]): Receipt {
  const byCall = new Map(facts.flatMap((fact) => (fact.kind === 'tool_result' ? [[fact.callId, checkedBy(fact)]] : [])))
  const checks: CheckRun[] = []
  const [inTurn, sinceCheck]: [Net, Net] = [new Map(), new Map()]
  const counted = new Set<Checked>()

  for (const fact of facts) {
    // A call's checks count at its changes or its result, whichever is logged first.
    const checked = fact.kind === 'changes' ? byCall.get(fact.callId ?? '') : checkedBy(fact)
    if (checked && !counted.has(checked)) {
      counted.add(checked)
      checks.push(...checked.checks)
      // One with no known result may never have run, so it vouches for nothing.
      if (checked.checks.some(({ exitCode }) => exitCode !== null)) sinceCheck.clear()
    }
    if (fact.kind !== 'changes') continue
    add(inTurn, fact.files)
    if (checked?.mayEditAfterChecks ?? true) add(sinceCheck, fact.files)
  }
  return {
    filesChanged: changedPaths(inTurn).sort(),
    checks,
    editedAfterLastCheck: changedPaths(sinceCheck).length > 0,
  }
}
