import { expect } from 'bun:test'
import { agent, deferred, firstResult } from '../../agents/helpers'
import { call } from '../../support/scenario'
import { board, boardSays, gitTest, repository, tasksOf } from '../helpers'
import { ALL, bash, fileOn, first, startWorker, write } from '../worker/helpers'

gitTest(
  "a remote child splits its task on a real worker, under its parent's rules, and logs reads each attempt",
  async () => {
    const s = await repository({
      files: { 'app/private/key': 'hush' },
      script: [{ calls: [agent('[whole]', { isolation: 'remote' })] }, { text: 'done' }],
      threads: {
        '[whole]': [
          { calls: [agent('deeper', { isolation: 'remote' })] },
          { calls: [deferred('BoardSplit', { subtasks: [{ prompt: '[part]' }] })] },
          { text: 'Split in one.' },
          first(bash('cp part.txt whole.txt')),
          { text: 'Put together.' },
        ],
        '[part]': [
          { calls: [call('Read', { file_path: 'app/private/key' })] },
          bash('touch forbidden'),
          write('part.txt', 'made'),
          { text: 'Made.' },
        ],
      },
    })
    startWorker(s, [ALL])
    const rules = ['--disallowedTools', 'Read(./private/key)', 'Bash(touch *)']
    await s.run(['-p', 'go', '--allowedTools', 'Agent', ...rules], { cwd: 'app' })
    const [whole, part] = await tasksOf(s)
    expect([whole.state, part.state, part.parent]).toEqual(['done', 'done', whole.id])
    expect(firstResult(s.of('[whole]')[1])).toContain('Use BoardSplit')
    for (const request of s.of('[part]').slice(1, 3))
      expect(firstResult(request)).toContain('The session that sent this task')
    expect(firstResult(s.of()[1])).toMatch(new RegExp(`^Put together.*git merge ${whole.branch}`, 's'))
    expect(fileOn(s, whole.branch, 'whole.txt')).toBe('made')

    expect(await boardSays(s, ['logs', whole.id])).toMatch(/attempt 2 of 2.*cp part\.txt whole\.txt.*Put together/s)
    expect(await boardSays(s, ['logs', whole.id, '--attempt', '1'])).toContain('Split in one.')
    expect((await board(s, ['logs', whole.id, '--attempt', '3'])).stderr).toContain('only 2 attempts')
  },
)
