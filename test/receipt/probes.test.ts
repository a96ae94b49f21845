// Runs generated scripts in real shells, with and without probes, and compares what happened with what was recorded.
// For a longer run: PROBE_SCRIPTS=1000 PROBE_SEED=2 npm test -- test/receipt/probes
import { expect } from 'bun:test'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { probeDefinition } from '../../src/host/shell/dialects'
import { watchChecks } from '../../src/permissions/shell/checks'
import { startProcess } from '../support/process'
import { needs, scratchFolder } from '../support/system'

const COUNT = Number(process.env.PROBE_SCRIPTS ?? 120)
const SEED = Number(process.env.PROBE_SEED ?? 1)

// It reads all its input, so that no writer's fate depends on a race.
const CHECK = `#!/bin/sh
while read -r line; do echo "in $line"; done
echo "out $*"; echo "err $1" >&2; echo "$1 $2" >> "$TRUTH"; exit $2
`

const { constantFrom: among, oneof, tuple } = fc
const check = tuple(
  among('', '', '', 'CI=1 ', 'timeout 60 ', 'env A=b '),
  among(0, 0, 1, 3),
  among('', '', '', ' 2>&1', ' >/dev/null', ' 2>/dev/null', ' <<< text', ' "$?"', " 'é ;'", ' \\\n more'),
).map(([before, code, after]) => `${before}pytest ID ${code}${after}`)
const other = among('true', 'false', 'echo "status $?"', 'echo "${PIPESTATUS[*]}${pipestatus[*]}"', '(exit 4)')
const piped = tuple(
  check,
  among('|', '|', '|&'),
  oneof(
    among('tail -n 2', 'cat | cat'),
    check.filter((text) => !text.includes('<')),
  ),
)

const { script } = fc.letrec<{ script: string; pipeline: string }>((tie) => {
  const around = (make: (inner: string) => string) => tie('script').map(make)
  const depth = { maxDepth: 3, depthIdentifier: 'script' }
  return {
    pipeline: oneof(
      depth,
      { arbitrary: check, weight: 4 },
      { arbitrary: other, weight: 4 },
      { arbitrary: piped.map((words) => words.join(' ')), weight: 4 },
      oneof(
        check,
        piped.map((words) => words.join(' ')),
      ).map((inner) => `! ${inner}`),
      around((inner) => `( ${inner} )`),
      around((inner) => `{ ${inner}; } 2>&1 | tail -n 3`),
      around((inner) => `seen=$( ${inner} )`),
      check.map((inner) => `echo "got \`${inner}\`"`),
      check.map((inner) => `{ ${inner} & wait $!; }`),
      check.map((inner) => `bash -c "${inner.replace(/["$]/g, '\\$&')} || true"`),
      around((inner) => `for round in 1 2; do ${inner}; done`),
      around((inner) => `{ run() { ${inner}; }; run; }`),
      among(0, 2).map((code) => `{ pytest ID ${code} <<EOF | cat\nbody\nEOF\n}`),
      tuple(tie('script'), tie('script')).map(([a, b]) => `if ${a}; then ${b}; else echo "else $?"; fi`),
    ),
    script: oneof(depth, tie('pipeline'), {
      weight: 3,
      arbitrary: tuple(tie('pipeline'), among('; ', '\n', ' && ', ' || '), tie('script')).map((words) =>
        words.join(''),
      ),
    }),
  }
})

const opening = among(
  '',
  '',
  'set -e; ',
  'set -o pipefail; ',
  'set -euo pipefail\n',
  'set -C; ',
  "trap 'echo trapped' ERR; ",
)
const scripts = (await fc.sample(tuple(opening, script), { seed: SEED, numRuns: COUNT })).map((pieces) => {
  let id = 0
  return pieces.join('').replaceAll('ID', () => `c${id++}`)
})

for (const shell of ['bash --norc', 'zsh -f'])
  needs(
    'bwrap',
    '--unshare-all',
    '--ro-bind',
    '/',
    '/',
    'zsh',
    '--version',
  )(
    `a probe records a check's true status or none, and changes nothing else (${shell})`,
    async () => {
      const root = scratchFolder()
      mkdirSync(join(root, 'bin'))
      writeFileSync(join(root, 'bin/pytest'), CHECK, { mode: 0o755 })
      const watches = scripts.map((text) => watchChecks(text, { patterns: [], isZsh: shell.startsWith('zsh') }))
      for (const [n, text] of scripts.entries()) {
        writeFileSync(join(root, `${n}.plain`), text)
        writeFileSync(join(root, `${n}.probed`), watches[n]?.script ?? text)
        writeFileSync(join(root, `${n}.setup`), probeDefinition(join(root, `${n}.reports`)))
      }
      const loop = `for kind in plain probed; do for ((n = 0; n < ${scripts.length}; n++)); do
        IFS= read -rd '' script < $n.$kind; IFS= read -rd '' setup < $n.setup
        [ $kind = probed ] || setup=":; "
        SCRIPT=$script TRUTH=$n.$kind.truth ${shell} -c "$setup"'eval "$SCRIPT"' </dev/null >$n.$kind.out 2>$n.$kind.err
        echo $? > $n.$kind.code
      done & done; wait`
      const walls = ['--ro-bind', '/', '/', '--dev', '/dev', '--unshare-all', '--die-with-parent', '--bind', root, root]
      const env = {
        PATH: `${root}/bin:${process.env.PATH}`,
        HOME: root,
        TMPDIR: root,
        TMPPREFIX: `${root}/zsh`,
        LANG: 'C.UTF-8',
      }
      const run = await startProcess('bwrap', [...walls, 'bash', '-c', loop], { cwd: root, env }).done
      expect(run).toMatchObject({ code: 0, stderr: '' })

      const read = (name: string) => (existsSync(join(root, name)) ? readFileSync(join(root, name), 'utf8') : '')
      const lines = (name: string) => read(name).split('\n').filter(Boolean)
      let [ran, learnt] = [0, 0]
      for (const [n, text] of scripts.entries()) {
        const behaviour = (kind: string) => ({
          text,
          code: read(`${n}.${kind}.code`),
          out: read(`${n}.${kind}.out`),
          // The members of a pipeline write these side by side.
          err: lines(`${n}.${kind}.err`).sort(),
          truth: lines(`${n}.${kind}.truth`).sort(),
        })
        expect(behaviour('probed')).toEqual(behaviour('plain'))

        const reports = read(`${n}.reports`)
          .split('\0')
          .slice(0, -1)
          .map((line) => line.split(' ').map(Number))
        const { checks = [] } =
          watches[n]?.outcome(
            reports.map(([probe, code]) => ({ probe, code, folder: root })),
            { code: Number(read(`${n}.probed.code`)), folder: root },
          ) ?? {}
        const truth = new Set(lines(`${n}.probed.truth`))
        const ids = checks.map(({ command }) => command.match(/\bc\d+/)?.[0])
        const claims = checks.flatMap(({ exitCode }, at) => (exitCode === null ? [] : `${ids[at]} ${exitCode}`))
        expect({ text, untrue: claims.filter((claim) => !truth.has(claim)) }).toEqual({ text, untrue: [] })
        expect({ text, ids: new Set(ids) }).toEqual({ text, ids: new Set(text.match(/\bc\d+/g) ?? []) })
        ran += truth.size
        learnt += claims.length
      }
      // Or null everywhere would pass.
      expect(learnt).toBeGreaterThan(ran / 4)
    },
    COUNT * 500,
  )
