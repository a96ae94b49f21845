/** A session's children, read for people. Nothing here takes a lock, so a running child can be read too. */
import { existsSync, statSync } from 'node:fs'
import { agentTitle } from '../core/agent-text'
import type { Entry } from '../core/entry'
import { nothingSpent, type Spent } from '../core/ledger'
import { count } from '../core/text'
import { type ChildRecord, childPlace, storedChildren } from './children'
import type { SessionPlace } from './place'
import { entriesBackward, readBranch } from './read'
import { spendingOf } from './spending'

/** The one that was active last comes first. */
export function recentChildren(session: SessionPlace): ChildRecord[] {
  const timeOf = ({ id }: ChildRecord) => statSync(childPlace(session, id).log, { throwIfNoEntry: false })?.mtimeMs ?? 0
  return storedChildren(session)
    .map((record) => ({ record, time: timeOf(record) }))
    .sort((a, b) => b.time - a.time)
    .map(({ record }) => record)
}

export const findChild = (records: readonly ChildRecord[], key: string): ChildRecord | undefined =>
  records.find(({ id }) => id === key) ?? records.find(({ name }) => name === key.normalize())

export function childEntries(session: SessionPlace, id: string): Entry[] {
  const { log } = childPlace(session, id)
  return existsSync(log) ? readBranch(log) : []
}

function together(shares: readonly Spent[]): Spent {
  const total = nothingSpent()
  for (const share of shares) {
    for (const key of ['requests', 'knownCost', 'unpriced'] as const) total[key] += share[key]
    for (const kind of ['input', 'output', 'cacheRead', 'cacheWrite'] as const) total.usage[kind] += share.usage[kind]
  }
  return total
}

interface ChildCost {
  /** The child's, or its workflow's. */
  id: string
  title: string
  spent: Spent
  /** From 0. A row's cost is part of that of the nearest row above it with a lower level. */
  level: number
}

/** A row for each child, followed by those of its own children. A workflow's agents share one. */
export function childCosts(session: SessionPlace, byChild: ReadonlyMap<string, Spent>): ChildCost[] {
  if (byChild.size === 0) return []
  const records = new Map(storedChildren(session).map((record) => [record.id, record]))
  const parents = new Set(records.values().map(({ parent }) => parent))

  function below(id: string, level: number): ChildCost[] {
    const { log } = childPlace(session, id)
    return parents.delete(id) && existsSync(log) ? rowsOf(spendingOf(entriesBackward(log)).byChild, level) : []
  }

  function rowsOf(shares: ReadonlyMap<string, Spent>, level: number): ChildCost[] {
    return [...Map.groupBy(shares, ([id]) => records.get(id)?.workflow ?? id)].flatMap(([id, group]) => {
      const spent = together(group.map(([, each]) => each))
      if (!shares.has(id)) return [{ id, title: `a workflow of ${count(group.length, 'agent')}`, spent, level }]
      const record = records.get(id)
      return [{ id, title: record ? agentTitle(record) : 'an agent', spent, level }, ...below(id, level + 1)]
    })
  }
  return rowsOf(byChild, 0)
}
