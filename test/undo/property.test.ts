// The agent's edits, its shell commands and the user's edits, in any order. Set LATIGO_TEST_RUNS for a longer search.
import { expect } from 'bun:test'
import { appendFileSync, chmodSync, lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import * as fc from 'fast-check'
import { git, type Scenario, shell } from '../headless/helpers'
import { call, needs, scenario } from '../support/scenario'
import { scratchFolder } from '../support/system'
import { bash, treeOf, yes } from './helpers'

const RUNS = Number(process.env.LATIGO_TEST_RUNS ?? 8)
const FILES = ['a', 'b', '.env', 'd/a', 'd/e/f']
const PATHS = [...FILES, 'd', 'd/e', 'n', 'n/m', 'd/n']
const TEXT = 'agent zone\n1\n2\n3\nuser zone\n'

const AGENT = {
  edit: (path, _, mark) => [
    call('Read', { file_path: path }),
    call('Edit', { file_path: path, old_string: 'agent zone', new_string: `agent zone\n${mark}` }),
  ],
  rewrite: (path, _, mark) => [bash(`perl -pi -e 's/agent zone/agent zone\\n${mark}/' ${path}`)],
  chmod: (path) => [bash(`chmod g+w ${path}`)],
  write: (path, _, mark) => [call('Read', { file_path: path }), call('Write', { file_path: path, content: mark })],
  overwrite: (path, _, mark) => [bash(`echo ${mark} > ${path}`)],
  remove: (path) => [bash(`rm -r ${path}`)],
  mkdir: (path) => [bash(`mkdir -p ${path}`)],
  move: (path, other) => [bash(`mv ${path} ${other}`)],
  copy: (path, other) => [bash(`cp -R ${path} ${other}`)],
  link: (path, _, mark) => [bash(`ln -sfn missing-${mark} ${path}`)],
}
/** These leave the rest of a file, so that the user's edits to it always merge. */
const GENTLE = ['edit', 'rewrite', 'chmod']

const path = fc.constantFrom(...PATHS)
const agentOp = fc.record({ agent: fc.constantFrom(...Object.keys(AGENT), ...GENTLE), path, other: path })
const userOp = fc.record({ user: fc.constantFrom('append', 'append', 'create', 'chmod', 'remove'), path })
const plans = fc.record({
  turns: fc.array(fc.array(fc.oneof(agentOp, userOp), { minLength: 5, maxLength: 9 }), { minLength: 1, maxLength: 3 }),
  isGit: fc.boolean(),
})

function userEdit(root: string, { user, path }, mark: string) {
  const full = join(root, path)
  if (user === 'create') writeFileSync(join(root, `mine-${mark}`), `${mark}\n`)
  else if (!(path in treeOf(root)) || !lstatSync(full).isFile()) return
  if (user === 'append') appendFileSync(full, `${mark}\n`)
  if (user === 'chmod') chmodSync(full, lstatSync(full).mode | 0o100)
  if (user === 'remove') rmSync(full)
}

function plant(root: string) {
  for (const file of FILES) {
    mkdirSync(dirname(join(root, file)), { recursive: true })
    writeFileSync(join(root, file), `${file}\n${TEXT}`)
  }
}

/** The generated commands can write only in the scenario's own folders. */
function confined(s: Scenario, prompt: string) {
  const own = dirname(s.repo)
  const walls = ['bwrap', '--ro-bind', '/', '/', '--dev', '/dev', '--bind', own, own, '--die-with-parent']
  return shell(s, `$LATIGO -p ${prompt} -c --dangerously-skip-permissions`, walls).done
}

/**
 * Plays the turns, and returns the tree after each. `alone` gets the user's edits and none of the agent's. Unless
 * `isWild`, the user keeps off paths that the agent has replaced, where no merge could be right.
 */
async function play(s: Scenario, turns, isWild: boolean, alone: string) {
  const replaced: string[] = []
  const written = new Map<string, string>()
  let serial = 0
  function act(op) {
    const mark = `${op.user ? 'user' : 'agent'}-${++serial}.`
    if (op.agent && !GENTLE.includes(op.agent)) replaced.push(op.path, op.other)
    if (op.agent) return AGENT[op.agent](op.path, op.other, mark)
    if (!isWild && replaced.some((each) => `${op.path}/`.startsWith(`${each}/`))) return undefined
    for (const root of [s.repo, alone]) userEdit(root, op, mark)
    written.set(mark, op.user === 'create' ? `mine-${mark}` : op.path)
  }
  for (const [index, ops] of turns.entries()) {
    const waiting = [...ops]
    s.script([
      () => {
        while (waiting.length > 0) {
          const calls = act(waiting.shift())
          if (calls) return { calls, repeat: true }
        }
        return { text: 'done' }
      },
    ])
    const { code, stderr } = await confined(s, `turn-${index}`)
    expect({ code, stderr, waiting }).toMatchObject({ code: 0, waiting: [] })
  }
  return written
}

const check = (isWild: boolean, seed: number) =>
  fc.assert(
    fc.asyncProperty(plans, async ({ turns, isGit }) => {
      const [s, alone] = [await scenario(), scratchFolder()]
      for (const root of [s.repo, alone]) plant(root)
      if (isGit) for (const command of ['init -q', 'add a d', 'commit -qm first']) git(s, ...command.split(' '))
      const written = await play(s, turns, isWild, alone)

      const trees = [treeOf(s.repo)]
      for (const _ of turns) {
        await yes(s, 'undo')
        trees.unshift(treeOf(s.repo))
      }
      if (!isWild) expect(trees[0]).toEqual(treeOf(alone))
      // What the user wrote, and could still see where they wrote it, is in every tree on the way back.
      for (const [mark, path] of written)
        if (trees.at(-1)?.[path]?.includes(mark))
          for (const tree of trees) expect(Object.values(tree).join()).toContain(mark)
      for (const tree of trees.slice(1)) {
        await yes(s, 'redo')
        expect(treeOf(s.repo)).toEqual(tree)
      }
    }),
    { seed, numRuns: RUNS, endOnFailure: true },
  )

const property = (name: string, body: () => Promise<void>) => needs('bwrap')(name, body, RUNS * 15_000)

property('undoing every turn leaves the user’s edits alone in the tree, and redoing gives each tree back', () =>
  check(false, 41),
)

property('where the user edits what the agent made, those edits survive, and redoing gives each tree back', () =>
  check(true, 42),
)
