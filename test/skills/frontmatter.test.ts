import { expect, test } from 'bun:test'
import { parseFrontmatter } from '../../src/config/frontmatter'
import { splitList } from '../../src/core/text'
import { wordsOf } from '../../src/extensions/skills/template'
import { markdown } from './helpers'

const parse = (header: string) => parseFrontmatter(markdown(header), ['description', 'model', 'allowed-tools', 'hooks'])

test.each([
  ['Use when: the build fails', 'Use when: the build fails'],
  ['[a] [b]', '[a] [b]'],
  ['[name]', '[name]'],
  ['"quoted: \\"twice\\""', 'quoted: "twice"'],
  ["'it''s'", "it's"],
  ['"Deploy" or "ship"? Both', '"Deploy" or "ship"? Both'],
  ['>\n  folded\n  text', 'folded text'],
  ['|\n  two\n  lines', 'two\nlines'],
  ['>-\nnot indented', 'not indented'],
  ['runs\n\ton', 'runs on'],
  ['\n  Starts: below', 'Starts: below'],
  ['Fixes #12 # a remark', 'Fixes #12'],
  ['1.10', '1.10'],
  ['*bold* & @more', '*bold* & @more'],
  ['Like:\n<example>\nuser: hi\nassistant: ho\n</example>', 'Like: <example> user: hi assistant: ho </example>'],
])('a description of %j', (written, meant) => {
  const header = parse(`description: ${written}\nmodel: opus`)
  expect([header.text('description'), header.text('model'), header.unknown]).toEqual([meant, 'opus', []])
})

test.each([
  'Read, Bash(git add:*)',
  'Read Bash(git add:*)',
  '[Read, Bash(git add:*)]',
  '["Read", "Bash(git add:*)"]',
  '"Read", "Bash(git add:*)"',
  '"Read, Bash(git add:*)"',
  '\n  - Read\n  - Bash(git add:*)',
  '\n- Read # first\n- "Bash(git add:*)"',
  '\n\t- Read\n\t- Bash(git add:*)',
])('a list of %j', (written) => {
  expect(parse(`Allowed_Tools: ${written}`).list('allowed-tools', splitList)).toEqual(['Read', 'Bash(git add:*)'])
})

test('one field that is not YAML costs no other, and is named', () => {
  const good = parse('description: a: b: c\nhooks:\n  Stop:\n    - hooks:\n        - command: "true"')
  expect(good.object('hooks')).toEqual({ Stop: [{ hooks: [{ command: 'true' }] }] })
  const bad = parse('hooks:\n  Stop: [\ndescription: fine\nmodel: a\nmodel: b')
  expect([bad.object('hooks'), bad.text('description'), bad.text('model')]).toEqual([undefined, 'fine', 'b'])
  expect(bad.problems).toEqual([
    expect.stringContaining('model is given twice'),
    expect.stringContaining('hooks is not'),
  ])
})

test('a header that is indented as a whole keeps its restrictions', () => {
  const header = parse('  description: a\n  allowed-tools:\n    - Read')
  expect([header.text('description'), header.list('allowed-tools', splitList)]).toEqual(['a', ['Read']])
})

test('a field without its colon is named', () => {
  expect(parse('description: a\nallowed-tools Read').problems).toEqual([
    expect.stringContaining('"allowed-tools Read"'),
  ])
})

test.each([
  [`a "b c" 'd e'`, ['a', 'b c', 'd e']],
  [`don't stop, it's fine`, ["don't", 'stop,', "it's", 'fine']],
  [String.raw`--name="x \"y\"" my\ file "" C:\dir`, ['--name=x "y"', 'my file', '', 'C:\\dir']],
])('the arguments %s', (argument, words) => expect(wordsOf(argument)).toEqual(words))
