// What a checkpoint adds to a writing step, beside what a shadow git repository adds in the same tree.
// Usage: npm run bench:checkpoints [-- FILES]
import { execFileSync } from 'node:child_process'
import { appendFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { openCheckpoints } from '../src/session/checkpoints'

const STEPS = 21
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'latigo-bench-')))
const env = { PATH: process.env.PATH, HOME: scratch }
const fileAt = (root: string, index: number) => join(root, `d${Math.floor(index / 50)}`, `f${index}.ts`)
const git = (cwd: string, ...args: string[]) =>
  execFileSync('git', ['-c', 'user.name=b', '-c', 'user.email=b@example.com', '-c', 'gc.auto=0', ...args], { cwd, env })

function time(action: () => unknown): number {
  const start = performance.now()
  action()
  return performance.now() - start
}

/** Each step appends to a file that no step has touched yet. */
function measure(root: string, from: number, around: (write: () => void) => void) {
  const [first = 0, ...later] = Array.from({ length: STEPS }, (_, step) =>
    time(() => around(() => appendFileSync(fileAt(root, from + step), 'more\n'))),
  )
  return { first, later: later.sort((a, b) => a - b)[later.length / 2] ?? 0 }
}

function session(root: string, store: string, from: number) {
  const checkpoints = openCheckpoints({ store, root, env, limits: { storeBytes: 1e9, fileBytes: 5e6 } })
  const times = measure(root, from, (write) => {
    const { compare } = checkpoints.take({ isOpen: true, named: [] })
    write()
    const [change] = compare().files
    if (!change?.before || !checkpoints.load(change.before)) throw new Error('The step was not covered.')
  })
  return { ...times, close: time(checkpoints.close) }
}

function shadowGit(root: string, folder: string) {
  git(scratch, 'init', '-q', '--bare', folder)
  const shadow = (...args: string[]) => git(root, '--git-dir', folder, '--work-tree', root, ...args)
  const snapshot = () => shadow('add', '-A') && shadow('write-tree')
  return measure(root, 2 * STEPS, (write) => {
    snapshot()
    write()
    snapshot()
  })
}

try {
  const rows = []
  for (const count of process.argv[2] ? [Number(process.argv[2])] : [300, 50_000]) {
    const root = join(scratch, `tree-${count}`)
    for (let index = 0; index < count; index++) {
      if (index % 50 === 0) mkdirSync(join(fileAt(root, index), '..'), { recursive: true })
      writeFileSync(fileAt(root, index), `export const value = ${index}\n`.repeat(10))
    }
    for (const place of ['outside git', 'in git']) {
      if (place === 'in git')
        for (const args of ['init -q', 'add -A', 'commit -qm first', 'gc -q']) git(root, ...args.split(' '))
      execFileSync('sync')
      const store = join(scratch, `store ${count} ${place}`)
      const [ours, again] = [session(root, store, 0), session(root, store, STEPS)]
      const peer = shadowGit(root, `${store}.git`)
      rows.push({
        tree: `${count} files, ${place}`,
        'first ms': ours.first.toFixed(1),
        'later ms': ours.later.toFixed(2),
        'close ms': ours.close.toFixed(1),
        'next session ms': again.first.toFixed(1),
        'first / shadow git': (ours.first / peer.first).toFixed(3),
        'later / shadow git': (ours.later / peer.later).toFixed(3),
      })
    }
  }
  console.table(rows)
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
