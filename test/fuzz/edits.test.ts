// test/tools/edit-bytes.test.ts has the property of a single edit.
import { expect, test } from 'bun:test'
import { structuredPatch } from 'diff'
import * as fc from 'fast-check'
import { pathsInPatch } from '../../src/core/patch'
import { positionsOf, replaceAt } from '../../src/tools/edit/replace'
import { applyHunks } from '../../src/tools/patch/hunks'
import { parsePatch } from '../../src/tools/patch/parse'
import { seeded, textOf } from './seeded'

const plain = (text: string) => text.replaceAll('\r\n', '\n')
const joined = (lines: string[], ending = '\n') => lines.map((line) => line + ending).join('')

test('replacing every match is the same as replaceAll, whatever the line endings', async () => {
  const pieces = ['a', 'a', '$&', '😀', '😁', '\n', '\r\n']
  await fc.assert(
    fc.property(
      textOf(pieces, 0, 20),
      textOf(pieces, 1, 2).map(plain),
      textOf(pieces).map(plain),
      (text, old, next) => {
        const result = replaceAt(text, positionsOf(old, plain(text)), old, next)
        expect(plain(result)).toBe(plain(text).replaceAll(old, () => next))
        if (!text.includes('\r')) expect(result).not.toContain('\r')
      },
    ),
    seeded(),
  )
})

/** The difference as the `diff` library sees it, put through the parser and applied. */
function patched(before: string[], after: string[], context: number, ending: string): string {
  const { hunks } = structuredPatch('f', 'f', joined(before), joined(after), '', '', { context })
  const lines = hunks.flatMap((hunk) => ['@@', ...hunk.lines])
  const [update] = parsePatch(joined(['*** Begin Patch', '*** Update File: f', ...lines, '*** End Patch']))
  if (update?.kind !== 'update') throw new Error('It was not read as an update')
  return applyHunks(joined(before, ending), update.hunks, 'f')
}

const line = fc.constantFrom(
  'a',
  'b',
  '',
  ' ',
  '  a',
  '}',
  '+a',
  '-a',
  '@@',
  '*** End Patch',
  '*** Delete File: f',
  '한',
)
/** Most lines stay, and the rest give way to none or more. */
const rows = fc.array(fc.tuple(line, fc.option(fc.array(line, { maxLength: 2 }), { freq: 2 }), fc.boolean()), {
  minLength: 1,
  maxLength: 25,
  size: 'max',
})

test.each([
  ['alike, it gives the new text or is refused as ambiguous', false],
  ['all different, it gives the new text', true],
])('a patch made from a diff: with lines that are %s', async (_, areUnique) => {
  await fc.assert(
    fc.property(rows, fc.integer({ min: 1, max: 3 }), fc.constantFrom('\n', '\r\n'), (all, context, ending) => {
      const before = all.map(([text], at) => (areUnique ? `${text}${at}` : text))
      const after = all.flatMap(([, others, mayChange], at) => (mayChange && others) || before[at])
      fc.pre(joined(before) !== joined(after))
      let result: string
      try {
        result = patched(before, after, context, ending)
      } catch (error) {
        if (!areUnique && /fits at line \d+ and at line/.test(String(error))) return
        throw error
      }
      expect(result).toBe(joined(after, ending))
    }),
    seeded(),
  )
})

test('any patch is refused by its line, or touches just the files that the permission gate was shown', async () => {
  const header = fc
    .tuple(fc.constantFrom('Add File', 'Update File', 'Delete File', 'Move to'), textOf([...'ab \r\t\u2028'], 0, 3))
    .map(([verb, path]) => `*** ${verb}:${path}`)
  const part = fc.tuple(header, fc.array(fc.oneof(line, header, fc.constant('*** End of File')), { maxLength: 2 }))
  let accepted = 0
  await fc.assert(
    fc.property(fc.array(part, { minLength: 1, maxLength: 2 }), fc.constantFrom('\n', '\r\n'), (parts, ending) => {
      const patch = joined(['*** Begin Patch', ...parts.flat(2), '*** End Patch'], ending)
      let operations: ReturnType<typeof parsePatch>
      try {
        operations = parsePatch(patch)
      } catch (error) {
        return void expect(String(error)).toMatch(/^Error: Line \d+ of the patch is not valid/)
      }
      accepted++
      const paths = operations.flatMap((each) => [
        each.path,
        ...(('moveTo' in each && each.moveTo && [each.moveTo]) || []),
      ])
      expect([...new Set(paths)]).toEqual(pathsInPatch(patch))
    }),
    seeded(),
  )
  expect(accepted).toBeGreaterThan(0)
})
