// Tables of scripts and their verdicts. The scripts are only judged, and never run.
import { expect } from 'bun:test'
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Verdict } from '../../../src/core/permission'
import type { Policy } from '../../../src/permissions/policy'
import { scratchFolder } from '../../support/system'
import { bash } from '../policy'

/** One script a line, with backslashes as they are typed and `¶` for a line break. */
export const lines = ({ raw }: TemplateStringsArray): string[] =>
  raw[0]
    .trim()
    .split(/\n\s*/)
    .map((line) => line.replace(/¶|\\u00b6/gi, '\n').replace(/\\(`|\$(?=\{))/g, '$1'))

/** Fails with every script that got another verdict. */
export function expectVerdict(policy: Policy, verdict: Verdict, scripts: string[]) {
  const rulings = scripts.map((script) => ({ script, ...bash(policy, script) }))
  const wrong = rulings.filter((ruling) => ruling.verdict !== verdict)
  expect(wrong.map((ruling) => `${ruling.script} => ${ruling.verdict}: ${ruling.reason}`)).toEqual([])
}

/** A project beside a folder that is not part of it. */
export function project() {
  const root = scratchFolder()
  const files =
    'app/a.txt app/b.txt app/.env app/src/a.ts app/src/deep/b.ts app/secrets/key app/vendor/bunfig.toml app/vendor/x.lock app/odd/-R outside/file home/.ssh/id_rsa'
  for (const file of files.split(' ')) {
    mkdirSync(dirname(join(root, file)), { recursive: true })
    writeFileSync(join(root, file), '')
  }
  symlinkSync('.env', join(root, 'app/to-env'))
  symlinkSync('../outside', join(root, 'app/out'))
  return { cwd: join(root, 'app'), home: join(root, 'home') }
}
