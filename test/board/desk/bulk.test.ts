import { expect } from 'bun:test'
import { addTask, board, boardSays, gitTest, repository, tasksOf } from '../helpers'

const MARKDOWN = `# Backlog

- [ ] Use the parser
  - after: parser, old
  - Priority: 2
1. Write the parser
   \`\`\`yaml
   check: not a field
   \`\`\`
   id: parser
   check: \`npm test\`
   budget: $1.50
- [x] Long done
  id: old
`

const LINES = `{"task": "Use the parser", "after": ["parser"], "priority": 2}

{"task": "Write the parser", "id": "parser", "check": "npm test", "budget": 1.5}
`

gitTest('both kinds of file give the same tasks, with the flags as defaults', async () => {
  const s = await repository({ files: { 'tasks.md': `\uFEFF${MARKDOWN.replaceAll('\n', '\r\n')}` } })
  const first = await addTask(s, 'First')
  for (const [file, stdin] of [['tasks.md'], ['-', LINES]]) {
    const printed = await boardSays(s, ['add', '--file', file!, '--check', 'make', '--after', first], { stdin })
    const [user, parser] = printed.trim().split('\n')
    const [one, two] = (await tasksOf(s)).slice(-2)
    expect(one).toMatchObject({ id: user, prompt: 'Use the parser', check: 'make', priority: 2 })
    expect(one.after).toEqual([first, parser])
    expect(two).toMatchObject({ id: parser, check: 'npm test', budgetUsd: 1.5, after: [first] })
    if (!stdin) expect(two.prompt).toMatch(/^Write the parser\n *```yaml\n *check: not a field\n *```$/)
  }
  expect(await tasksOf(s)).toHaveLength(5)
})

gitTest('a malformed file is named by line, and adds nothing', async () => {
  const s = await repository()
  for (const [stdin, complaint] of [
    ['- Fine\nStray words', 'line 2: "Stray words" is not in a list item'],
    ['- Fine\n- ', 'line 2: this task has no text'],
    ['- Fine\n- check: make', 'line 2: "check: make" looks like a field'],
    ['- Fine\n  budget: 1,50', 'line 2: budget cannot be "1,50"'],
    ['- Fine\n  depends on: x', 'line 2: "depends on" is not a field'],
    ['- Fine\n  ```\n- Lost', 'line 2: this code block is never closed'],
    ['- Fine\n- B\n  after: x', 'line 2: it comes after "x", which is no id'],
    ['- A\n  id: a\n- B\n  id: a', 'line 3: the id "a" is already that of line 1'],
    [
      '- Fine\n- A\n  id: a\n  after: b\n- B\n  id: b\n  after: a',
      'line 2: these tasks wait for one another in a cycle: a after b after a',
    ],
    ['{"task": "Fine"}\n{"task": ', 'line 2: it is not JSON'],
    ['{"task": "Fine"}\n{"task": "B", "chek": "make"}', 'line 2: "chek" is not a field'],
    ['[{"task": "Fine"}]', 'line 1: it must be one object'],
    ['# Nothing', 'has no tasks'],
  ])
    expect(await board(s, ['add', '--file', '-'], { stdin })).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining(complaint!),
    })
  expect(await tasksOf(s)).toEqual([])
})
