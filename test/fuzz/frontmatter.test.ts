import { expect, test } from 'bun:test'
import * as fc from 'fast-check'
import { parseFrontmatter } from '../../src/config/frontmatter'
import { pathsIn } from '../../src/config/instructions/syntax'
import { seeded, textOf } from './seeded'

const KNOWN = ['name', 'description', 'tools', 'read-only']
const PIECES = [...'ab한😀 :#-,*&!|>[]{}"\'\\%@`\t', ': ', ' #', '---', 'null', '1']
const words = textOf(PIECES, 1).filter((text) => text === text.trim())
const body = textOf(['text', '\n', '---\n', 'name: other\n'])

/** The ways in which YAML spells any one line of text. */
const spelling = fc.constantFrom<(text: string) => string>(
  (text) => JSON.stringify(text),
  (text) => `'${text.replaceAll("'", "''")}'`,
  (text) => `|\n  ${text}`,
  (text) => `>-\n  ${text}`,
)

test('a text comes back as it was written, in any of its spellings, and so does the body', async () => {
  await fc.assert(
    fc.property(words, spelling, body, (text, spell, rest) => {
      const header = parseFrontmatter(`---\nname: x\ndescription: ${spell(text)}\n---\n${rest}`, KNOWN)
      expect([header.text('name'), header.text('description'), header.body]).toEqual(['x', text, rest])
      expect([header.problems, header.unknown]).toEqual([[], []])
    }),
    seeded(),
  )
})

test('whatever one value holds, the restrictions around it are read', async () => {
  const mess = textOf([...PIECES, '\n', '\n  ', '\n- '], 0, 12).filter((text) => !/^---[ \t]*$/m.test(text))
  await fc.assert(
    fc.property(mess, (description) => {
      const file = `---\ntools: [Read, Grep]\ndescription: ${description}\nread_only: yes\n---\nbody`
      const header = parseFrontmatter(file, KNOWN)
      header.text('description')
      expect([header.list('tools', (text) => [text]), header.flag('read-only', false), header.body]).toEqual([
        ['Read', 'Grep'],
        true,
        'body',
      ])
    }),
    seeded(),
  )
})

test("a rule's patterns come back from a list or a line, quoted or not", async () => {
  const glob = textOf(['src', '한', '/', '*', '**/', '.ts', '{a,b}', '?'], 1, 5).filter((text) => text !== '?')
  const layout = fc.constantFrom<(globs: string[]) => string>(
    (globs) => JSON.stringify(globs),
    (globs) => globs.join(', '),
    (globs) => JSON.stringify(globs.join(',')),
    (globs) => globs.map((each) => `\n  - ${each}`).join(''),
    (globs) => globs.map((each) => `\n- "${each}" # why`).join(''),
  )
  await fc.assert(
    fc.property(fc.array(glob, { minLength: 1, maxLength: 4 }), layout, (globs, lay) => {
      expect(pathsIn(parseFrontmatter(`---\npaths: ${lay(globs)}\n---\n`, ['paths']))).toEqual(globs)
    }),
    seeded(),
  )
})
