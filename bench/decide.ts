// Times permission decisions. Starting a shell is timed in the same run, as the yardstick that travels between machines.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { bash, policyFor } from '../test/permissions/policy'

const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'latigo-bench-')))
mkdirSync(join(cwd, 'src'))
for (let index = 0; index < 1000; index++) writeFileSync(join(cwd, `src/m${index}.ts`), '')
Bun.spawnSync(['git', 'init', '-q'], { cwd })

const each = (tool: string, specifiers: string) => specifiers.split(',').map((specifier) => `${tool}(${specifier})`)
const policy = policyFor({
  cwd,
  allow: [
    ...each(
      'Bash',
      'npm test *,npm run lint *,npm run build *,git add *,git commit *,make *,cargo test *,go test *,pytest *,tsc *',
    ),
    ...each('Edit', 'src/**,test/**,docs/**'),
  ],
  ask: each('Bash', 'git push *,npm install *,docker *'),
  deny: [
    ...each('Bash', 'curl *,wget *,sudo *,rm -rf *,npm publish *,git reset --hard *,ssh *'),
    ...each('Read', '.env,.env.*,secrets/**,*.pem,~/.aws/**'),
    ...each('Edit', '*.lock,migrations/**'),
  ],
})

function medianMs(runs: number, action: () => unknown): number {
  const times = Array.from({ length: runs }, () => {
    const start = performance.now()
    action()
    return performance.now() - start
  })
  return times.sort((a, b) => a - b)[runs >> 1] ?? 0
}

const ORDINARY = [
  'npm test -- src/m1.ts',
  'cat src/m1.ts',
  'git status --short',
  'git log -5 | head -2',
  'cd src && grep -n value m1.ts',
]
const thousand = Array.from({ length: 1000 }, (_, index) =>
  index % 2 ? `cat src/m${index}.ts` : `make target${index}`,
).join('\n')
const cases = [
  ...ORDINARY.map((script) => ({ name: script, script, runs: 2000, limitMs: 0.2 })),
  { name: '1,000 commands', script: thousand, runs: 21, limitMs: 50 },
]

const shellMs = medianMs(101, () => Bun.spawnSync(['/bin/sh', '-c', ':']))
console.log('| Decision | Median, ms | Limit, ms | As a share of starting `sh` |\n| --- | --- | --- | --- |')
for (const { name, script, runs, limitMs } of cases) {
  if (bash(policy, script).verdict !== 'allow')
    throw new Error(`${name} was not allowed, so it may not have been judged in full.`)
  const ms = medianMs(runs, () => bash(policy, script))
  console.log(`| \`${name.replace('|', '\\|')}\` | ${ms.toFixed(3)} | ${limitMs} | ${(ms / shellMs).toFixed(2)} |`)
  if (ms > limitMs) process.exitCode = 1
}
rmSync(cwd, { recursive: true })
