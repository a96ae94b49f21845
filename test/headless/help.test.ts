import { expect, test } from 'bun:test'
import { scenario } from '../support/scenario'

const ALIASES = ['kill', 'plugins', 'help']

test('--help lists every command', async () => {
  const s = await scenario()
  const refusal = (await s.run(['upgrade'], { model: false })).stderr
  const commands = /its commands are (.*?)\./.exec(refusal)![1]!.split(/, | and /)
  const section = /^Commands:\n(.*?)\n\n/ms.exec((await s.run(['--help'], { model: false })).stdout)![1]!
  const listed = section.split('\n').flatMap((line) => line.trim().split('  ')[0]!.split(/[ ,]+/))
  expect(commands).toContain('gateway')
  expect(commands.filter((name) => !listed.includes(name) && !ALIASES.includes(name))).toEqual([])
})
