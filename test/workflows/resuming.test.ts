// No finished call is paid for twice.
import { expect, test } from 'bun:test'
import { readFileSync, writeFileSync } from 'node:fs'
import { childRecords } from '../agents/helpers'
import { DONE } from '../approvals/host'
import { call, scenario, until } from '../support/scenario'
import { ALLOWED, journalOf, lastResult, runIdIn, runScript, says, workflow } from './helpers'

test('a mended script takes the same course, with identical prompts, chance and the clock', async () => {
  const script = (end: string) => `const order = []
const chain = async (name) => {
  await agent('[' + name + ']')
  order.push(name)
  return name + ':' + await agent('[same]') + ':' + await agent('[luck] ' + Math.random() + Date.now() + new Date())
}
const all = await parallel([chain('slow'), chain('quick')])
${end}`
  const s = await scenario({
    script: [
      workflow({ script: script('oops') }),
      ({ results }) => workflow({ resume: runIdIn(results[0].text), script: script('return [order, all]') }),
      DONE,
    ],
    threads: {
      '[slow]': [() => until(() => s.of('[luck]').length === 1).then(() => ({ text: 'ok' }))],
      '[quick]': says('ok'),
      '[same]': [{ text: 'first' }, { text: 'second' }],
      '[luck]': [{ text: 'x' }, { text: 'y' }],
    },
  })
  await s.run(ALLOWED)
  expect(lastResult(s)).toStartWith('[["quick","slow"],["slow:second:y","quick:first:x"]]')
  expect(lastResult(s)).toContain('6 agents finished (6 in an earlier attempt)')
})

test('after a kill the model is told how to resume, and a torn journal repeats no finished child', async () => {
  const script = `return [await agent('[one]'), await agent('[two]', { schema: { type: 'number' } }), await agent('[three]'), await agent('[four]')]`
  const s = await scenario({
    script: [workflow({ script })],
    threads: {
      '[one]': says('1'),
      '[two]': [{ calls: [call('StructuredOutput', { answer: 2 })] }],
      '[three]': says('3'),
      '[four]': [{ text: 'lost', stall: true }, { text: '4' }],
    },
  })
  const first = s.start(ALLOWED)
  await until(() => s.of('[four]').length === 1)
  process.kill(first.pid, 'SIGKILL')
  await first.done
  // As if it had died while it wrote the second call, and before the third child's turn had ended.
  const lines = readFileSync(journalOf(s), 'utf8').split('\n')
  writeFileSync(journalOf(s), lines.slice(0, 4).join('\n').slice(0, -10))
  const { log } = childRecords(s).find(({ description }) => description === '[three]')
  writeFileSync(log, readFileSync(log, 'utf8').replace(/.*"turn_end".*\n/, ''))

  s.script([({ text }) => workflow(JSON.parse(/was cut off.*(\{"resume".*\})/.exec(text)?.[1] ?? '{}')), DONE])
  await s.run([...ALLOWED, '--continue'])
  expect(lastResult(s)).toStartWith('["1",2,"3","4"]')
  expect(lastResult(s)).toContain('(3 in an earlier attempt)')
})

test('/workflows shows a run, and a journal of a newer version is refused', async () => {
  const { s, result } = await runScript(`log('a', { b: 1 })`)
  const id = runIdIn(result)
  expect((await s.run(['-p', `/workflows ${id}`, '--continue'])).stdout).toMatch(/completed.*Log:\n {2}a \{"b":1\}/s)
  writeFileSync(journalOf(s), readFileSync(journalOf(s), 'utf8').replaceAll('"version":1', '"version":2'))
  s.script([workflow({ resume: id }), workflow({ resume: '../x' }), DONE])
  await s.run([...ALLOWED, '--continue'])
  expect(s.of().at(-2)?.results[0].text).toContain('newer Latigo')
  expect(lastResult(s)).toContain(`Its runs are: ${id}`)
})
