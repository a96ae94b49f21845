import { expect, test } from 'bun:test'
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { needs, scenario } from '../support/scenario'

const FOLDER = '100% <작업> & more'
const FLAGS = ['--model', 'sonnet', '--allowedTools', 'Bash(echo "$HOME" 5% \\ <&>)']

async function install(...args: string[]) {
  const s = await scenario({ files: { [`${FOLDER}/a`]: '' } })
  return { s, run: await s.run(['gateway', 'install', ...args], { model: false, cwd: FOLDER }) }
}

test('a systemd unit keeps odd text as text, and holds no key', async () => {
  const { s, run } = await install('--for', 'systemd', '--', ...FLAGS)
  expect(run.stdout).toContain('systemctl --user enable --now latigo-gateway')
  const unit = readFileSync(join(s.home, '.config/systemd/user/latigo-gateway.service'), 'utf8')
  expect(unit).toContain(
    '/bin/latigo" "gateway" "--model" "sonnet" "--allowedTools" "Bash(echo \\"$$HOME\\" 5%% \\\\ <&>)"\n',
  )
  expect(unit).toContain(`WorkingDirectory=${s.repo}/100%% <작업> & more\n`)
  expect(unit).not.toContain(s.env.ANTHROPIC_API_KEY!)
})

needs('python3')('a launchd unit reads back as it was given', async () => {
  const { s } = await install('--for', 'launchd', '--', ...FLAGS)
  const read = 'import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], "rb"))))'
  const file = join(s.home, 'Library/LaunchAgents/latigo-gateway.plist')
  const plist = JSON.parse(execFileSync('python3', ['-c', read, file], { env: s.env, encoding: 'utf8' }))
  expect(plist.ProgramArguments.slice(1)).toEqual(['gateway', ...FLAGS])
  expect(plist.WorkingDirectory).toBe(s.path(FOLDER))
})

test.each([
  [['--', '--no-such'], "unknown option '--no-such'"],
  [['--model', 'sonnet'], 'after --'],
  [['--', '--model', 'a\nExecStartPre=b'], 'line break'],
])('install %j is refused', async (args, cause) => {
  const { run } = await install(...args)
  expect([run.code, run.stderr]).toEqual([1, expect.stringContaining(cause)])
})
