import { expect, test } from 'bun:test'
import * as fs from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import type { FileState } from '../../src/core/change'
import { file, workspace } from './helpers'

const path = fc.array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 3 }).map((names) => names.join('/'))
const operation = fc.tuple(
  fc.constantFrom('write', 'write', 'mkdir', 'mkdir', 'remove', 'move', 'link', 'chmod'),
  path,
  path,
)

function apply(root: string, [kind, from, to]: [string, string, string]) {
  const [first, second] = [join(root, from), join(root, to)]
  try {
    if (kind === 'write') fs.writeFileSync(first, to)
    if (kind === 'mkdir') fs.mkdirSync(first, { recursive: true })
    if (kind === 'remove') fs.rmSync(first, { recursive: true })
    if (kind === 'move') fs.renameSync(first, second)
    if (kind === 'link') fs.symlinkSync(second, first)
    if (kind === 'chmod') fs.chmodSync(first, to.length > 1 ? 0o700 : 0o755)
  } catch {} // Many make no sense for the tree at hand.
}

/** The slow and plain way: read everything. */
function contentsOf(root: string, folder = ''): [string, FileState][] {
  return fs
    .readdirSync(join(root, folder))
    .filter((name) => name !== 'bulk')
    .flatMap((name): [string, FileState][] => {
      const [relative, absolute] = [join(folder, name), join(root, folder, name)]
      const stats = fs.lstatSync(absolute)
      const mode = stats.mode & 0o7777
      if (stats.isSymbolicLink()) return [[relative, { type: 'link', target: fs.readlinkSync(absolute) }]]
      if (stats.isFile()) return [[relative, file(fs.readFileSync(absolute, 'utf8'), mode)]]
      return [[relative, { type: 'folder', mode }], ...contentsOf(root, relative)]
    })
}

test.each([false, true])(
  "a step's changes are exactly what it did, whatever the user did before (large: %p)",
  async (isLarge) => {
    const { root, checkpoints, reopen } = workspace({}, { isLarge })
    const other = reopen()
    const operations = fc.array(operation, { maxLength: 8 })
    const steps = await fc.sample(fc.tuple(operations, operations), { seed: 4, numRuns: 400 })
    let total = 0
    for (const [index, [users, agents]] of steps.entries()) {
      for (const each of users) apply(root, each)
      const before = new Map(contentsOf(root))
      const { checkpoint, compare } = checkpoints.take({ isOpen: true, named: [] })
      for (const each of agents) apply(root, each)
      const after = new Map(contentsOf(root))
      const files = [...new Set([...before.keys(), ...after.keys()])]
        .sort()
        .map((path) => ({ path, before: before.get(path), after: after.get(path) }))
        .filter((change) => !Bun.deepEquals(change.before, change.after))
      if (index % 20 === 0) expect<unknown>(other.since(checkpoint)).toEqual({ files, gaps: [] })
      expect<unknown>(compare()).toEqual({ files, gaps: [] })
      total += files.length
    }
    expect(total).toBeGreaterThan(300)
  },
)
