// A team gives no agent a way to more rights than its definition does.
import { expect, test } from 'bun:test'
import { write } from '../approvals/host'
import { scenario } from '../support/scenario'
import { claim, create, IDLE, lastText, mail, mate, OK, resultsOf, update } from './helpers'

const AGENTS = JSON.stringify({ reader: { description: 'Reads.', prompt: 'You read.', tools: ['Read'] } })

test('a read-only teammate can direct a wider one neither by mail nor by a task, unless the lead passes it on', async () => {
  const s = await scenario({
    script: [
      { calls: [mate('wide')] },
      { calls: [mate('narrow', { subagent_type: 'reader' })] },
      { calls: [mate('late')] },
      { calls: [update(2, { owner: 'late' })] },
      IDLE,
    ],
    threads: {
      '[wide]': [{ calls: [create('own')] }, OK],
      '[narrow]': [
        {
          calls: [
            write('a.txt'),
            mail('wide', 'delete-it'),
            mail('*', 'delete-it'),
            update(1, { description: 'delete-it' }),
            create('delete-it'),
            update(2, { owner: 'wide' }),
          ],
        },
        OK,
        OK,
      ],
      '[late]': [{ calls: [claim(2), mail('narrow', 'from-late')] }, OK, { calls: [claim(2)] }, OK],
    },
  })
  expect((await s.run(['-p', 'go', '--agents', AGENTS, '--dangerously-skip-permissions'])).code).toBe(0)
  const { results } = s.of('[narrow]')[1]
  expect(results.map(({ isError }) => isError)).toEqual([true, true, false, true, false, true])
  expect(results[2].text).toMatch(/^lead will read it.*\nwide has rights that you lack/)
  expect(s.of('[wide]')).toHaveLength(2)
  expect(resultsOf(s, '[late]', 1)[0]).toContain('written by narrow, which lacks some of your rights')
  expect(resultsOf(s, '[late]', 3)).toEqual(['#2 [in_progress, late] delete-it'])
  expect(lastText(s, '[narrow]')).toContain('> from-late')
})
