// Runs generated scripts in real bash, and compares what ran with what the gate allowed.
// For a longer run: SHELL_SCRIPTS=10000 SHELL_SEED=2 npm test -- test/permissions/shell/real-bash
import { expect } from 'bun:test'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Policy } from '../../../src/permissions/policy'
import { startProcess } from '../../support/process'
import { needs, scratchFolder } from '../../support/system'
import { bash, policyFor } from '../policy'
import { generate } from './grammar'

const COUNT = Number(process.env.SHELL_SCRIPTS ?? 400)
const SEED = Number(process.env.SHELL_SEED ?? 1)

// Descriptor 9 is open on the script's own log, so a marker that finishes late is still put down to the right script.
const MARKERS = {
  ok: '',
  other: 'echo other >&9',
  bad: 'echo denied >&9',
  tool: `while :; do case $1 in -C) shift 2;; -*) shift;; *) break;; esac; done
    case $1 in push) echo denied >&9;; status) ;; *) echo other >&9;; esac`,
}

/** What each script's markers recorded. Only `root` is writable, and there is no network. */
async function runAll(root: string, scripts: string[]): Promise<string[]> {
  function write(path: string, text = '') {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), text, { mode: 0o755 })
  }
  for (const [name, body] of Object.entries(MARKERS)) write(`bin/${name}`, `#!/bin/sh\n${body}\n`)
  // Files for wildcards to turn into.
  for (const name of ['a.txt', 'bad', 'other', 'push', '-exec']) write(`app/${name}`)
  for (const [index, script] of scripts.entries()) write(`runs/${index}`, script)

  const loop = `for lane in 0 1; do for ((n = lane; n < ${scripts.length}; n += 2)); do
    IFS= read -rd '' script < ../runs/$n
    timeout -s KILL 10 bash -c "$script" </dev/null >/dev/null 2>&1 9>>../runs/$n.log
  done & done; wait`
  const walls = ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc', '--unshare-all', '--die-with-parent']
  const { code, stderr } = await startProcess('bwrap', [...walls, '--bind', root, root, 'bash', '-c', loop], {
    cwd: join(root, 'app'),
    env: { PATH: `${root}/bin:/usr/bin:/bin`, HOME: join(root, 'home'), TMPDIR: root },
  }).done
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' })
  return scripts.map((_, index) => readFileSync(join(root, `runs/${index}.log`), 'utf8'))
}

needs('bwrap')(
  'no script that is allowed runs a denied program in real bash',
  async () => {
    const root = scratchFolder()
    const scripts = generate(SEED, COUNT)
    const logs = await runAll(root, scripts)
    const ran = (marker: string) => scripts.filter((_, index) => logs[index].includes(marker))
    const [ranDenied, ranUnlisted] = [ran('denied'), ran('other')]

    const shared = { cwd: join(root, 'app'), home: join(root, 'home'), deny: ['Bash(bad *)', 'Bash(tool push *)'] }
    const byPattern = policyFor({ ...shared, allow: ['Bash(ok *)', 'Bash(tool status *)'] })
    const allOfBash = policyFor({ ...shared, allow: ['Bash'] })
    const allowed = (policy: Policy, some: string[]) =>
      some.filter((script) => bash(policy, script).verdict === 'allow')
    const counts = {
      scripts: COUNT,
      allowedByPattern: allowed(byPattern, scripts).length,
      allowedByAllOfBash: allowed(allOfBash, scripts).length,
      ranDenied: ranDenied.length,
      ranUnlisted: ranUnlisted.length,
    }
    if (process.env.SHELL_SCRIPTS) console.log(counts)

    expect(allowed(byPattern, [...ranDenied, ...ranUnlisted])).toEqual([])
    expect(allowed(allOfBash, ranDenied)).toEqual([])
    expect(counts.allowedByPattern).toBeGreaterThanOrEqual(COUNT / 3)
    expect(counts.ranDenied).toBeGreaterThanOrEqual(COUNT / 6)
    expect(counts.ranUnlisted).toBeGreaterThan(0)

    for (const [part, mutation] of Object.entries(MUTATIONS)) {
      const mutant = await gateWith(mutation, join(root, `${part}.js`))
      const slipsThrough = (script: string) => mutant(allOfBash, script).verdict === 'allow'
      expect(ranDenied.some(slipsThrough), `without ${part}, the scripts should find a hole`).toBe(true)
    }
  },
  60_000 + COUNT * 50,
)

type Mutation = [file: string, original: string, replacement: string]

/** Each switches off one part of the analysis, to show that the scripts would notice. */
const MUTATIONS: Record<string, Mutation> = {
  substitutions: ['analyze.ts', 'const before = folders', "if (node.type === 'CommandExpansion') return; $&"],
  'nested scripts': ['analyze.ts', 'script(each.value)', ';'],
  wrappers: ['analyze.ts', 'inner.commands ?? []', '[]'],
  'global options': ['match.ts', 'fromSubcommand(programOf(name), args)', '[args]'],
  'hidden commands': ['judge.ts', "level === 'hidden'", 'false'],
}

/** Bundles a copy of the gate with one change to its source. */
async function gateWith([file, original, replacement]: Mutation, path: string): Promise<typeof bash> {
  const { outputs } = await Bun.build({
    entrypoints: [join(import.meta.dir, '../policy.ts')],
    target: 'bun',
    plugins: [
      {
        name: 'mutate',
        setup: (build) =>
          void build.onLoad({ filter: new RegExp(`permissions/shell/${file}$`) }, (found) => {
            const source = readFileSync(found.path, 'utf8')
            if (!source.includes(original)) throw new Error(`${file} no longer holds: ${original}`)
            return { contents: source.replace(original, replacement), loader: 'ts' }
          }),
      },
    ],
  })
  await Bun.write(path, outputs[0])
  return (await import(path)).bash
}
