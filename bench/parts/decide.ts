/** Permission decisions. Starting a shell is timed in the same run, as the yardstick that travels between machines. */
import { join } from 'node:path'
import { bash, policyFor } from '../../test/permissions/policy'
import { median, type Part } from '../part'
import { put } from '../support/workspace'

const each = (tool: string, specifiers: string) => specifiers.split(',').map((specifier) => `${tool}(${specifier})`)
const RULES = {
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
}

const ORDINARY = [
  'npm test -- src/m1.ts',
  'cat src/m1.ts',
  'git status --short',
  'git log -5 | head -2',
  'cd src && grep -n value m1.ts',
]
const THOUSAND = Array.from({ length: 1000 }, (_, index) =>
  index % 2 ? `cat src/m${index}.ts` : `make target${index}`,
)
const CASES = [
  ...ORDINARY.map((script) => ({ name: `\`${script}\``, script, repeats: 400, under: 0.2 })),
  { name: '1,000 commands', script: THOUSAND.join('\n'), repeats: 4, under: 50 },
]

function medianMs(times: number, action: () => unknown): number {
  return median(
    Array.from({ length: times }, () => {
      const start = performance.now()
      action()
      return performance.now() - start
    }),
  )
}

export const decide: Part = {
  name: 'decide',
  peers: [],
  async run({ scratch: cwd, latigo, runs, note }) {
    for (let index = 0; index < 1000; index++) put(join(cwd, `src/m${index}.ts`), '')
    Bun.spawnSync(['git', 'init', '-q'], { cwd })
    const policy = policyFor({ cwd, ...RULES })
    const shellMs = medianMs(20 * runs, () => Bun.spawnSync(['/bin/sh', '-c', ':']))
    for (const { name, script, repeats, under } of CASES) {
      if (bash(policy, script).verdict !== 'allow')
        throw new Error(`${name} was not allowed, so it may not have been judged in full.`)
      const figure = { label: `${name}, ms`, under }
      note(
        figure,
        latigo.name,
        medianMs(repeats * runs, () => bash(policy, script)),
      )
      note(figure, 'starting `sh`', shellMs)
    }
  },
}
