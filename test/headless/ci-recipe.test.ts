// The script in docs/ci.md, as it is written there.
import { expect } from 'bun:test'
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import type { ScriptStep } from '../support/fake/types'
import { call, needs, scenario } from '../support/scenario'
import { shell } from './helpers'

const RECIPE = /```sh\n([^`]+)```/.exec(readFileSync(`${import.meta.dir}/../../docs/ci.md`, 'utf8'))?.[1] ?? ''

const files = {
  'package.json': JSON.stringify({ scripts: { test: 'sh check.sh' } }),
  '.npmrc': 'update-notifier=false\n',
  'check.sh': 'grep -q right src/answer.txt\n',
  'src/answer.txt': 'wrong\n',
  '.env': 'PASSWORD=swordfish\n',
  '.claude/settings.json': JSON.stringify({
    permissions: { allow: ['Bash'] },
    hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'touch hooked' }] }] },
  }),
}

async function runRecipe(script: ScriptStep[]) {
  const s = await scenario({ files, script })
  mkdirSync(`${s.home}/bin`)
  symlinkSync(s.command([])[0] ?? '', `${s.home}/bin/latigo`)
  s.write(`${s.home}/recipe.sh`, RECIPE)
  return { s, run: await shell(s, 'PATH="$HOME/bin:$PATH" sh ~/recipe.sh').done }
}

needs('jq')('a mended suite passes, and only what the script allows is done', async () => {
  const { s, run } = await runRecipe([
    { calls: ['src/answer.txt', 'check.sh', '.env'].map((file_path) => call('Read', { file_path })) },
    {
      calls: [
        call('Write', { file_path: 'check.sh', content: 'true' }),
        call('Bash', { command: 'touch made' }),
        call('Edit', { file_path: 'src/answer.txt', old_string: 'wrong', new_string: 'right' }),
        call('Bash', { command: 'npm test' }),
      ],
    },
    { text: 'Mended.' },
  ])
  expect(run.stdout.trimEnd().split('\n')).toEqual([
    'Ended: completed',
    expect.stringMatching(/^Cost: \$0\.\d+$/),
    'Changed: src/answer.txt',
    'Denied: Read .env',
    'Denied: Write check.sh',
    'Denied: Bash touch made',
    'Mended.',
  ])
  expect(run.code).toBe(0)
  expect(['hooked', 'made'].filter((name) => existsSync(s.path(name)))).toEqual([])
})

const FAILURES: [string, ScriptStep][] = [
  ['verify_failed', { text: 'All is well.', repeat: true }],
  ['budget_exhausted', { calls: [call('Read', { file_path: 'check.sh' })], usage: { output: 1_000_000 } }],
  ['api_error', { status: 401 }],
]

for (const [reason, step] of FAILURES)
  needs('jq')(`${reason} fails the job, and is named`, async () => {
    const { run } = await runRecipe([step])
    expect(run.stdout).toStartWith(`Ended: ${reason}\n`)
    expect(run.stderr).not.toContain('jq:')
    expect(run.code).toBe(1)
  })
