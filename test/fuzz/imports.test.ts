import { expect, test } from 'bun:test'
import { statSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import * as fc from 'fast-check'
import { loadWithImports } from '../../src/config/instructions/load'
import { importsIn, withoutComments } from '../../src/config/instructions/syntax'
import { scratchFolder } from '../support/system'
import { seeded, textOf } from './seeded'

const LIVE = ['@N', 'See @N.', '- @N, too', '> (@N)', '**@N**', '# @N', '`code` @N#part', '| a |\n|---|\n| @N |']
const INERT = ['`@N`', '`` ` @N ``', '```\n@N\n```', '~~~md\n```\n@N\n~~~', '<!-- @N -->', '<!--\n\n@N\n-->', 'me@N']
/** These only look as if they opened something. */
const DECOYS = ['`<!--`', '```\n<!--\n```', 'a --> b', 'one ` tick', '\uE0001\uE001', '😀 한']

test('just the imports outside code and comments are found, in their order', async () => {
  const name = textOf(['a', '한', '_', '__', '-', '/', '../', '~/', ' ', '&'], 1, 5).map((stem) => `${stem}.md`)
  const block = fc.record({ name, form: fc.constantFrom(...LIVE, ...INERT, ...DECOYS) })
  await fc.assert(
    fc.property(fc.array(block, { maxLength: 8 }), (blocks) => {
      const text = blocks.map(({ name, form }) => form.replace('N', () => name.replaceAll(' ', '\\ '))).join('\n\n')
      const live = blocks.filter(({ form }) => LIVE.includes(form)).map(({ name }) => name)
      expect(importsIn(withoutComments(text))).toEqual([...new Set(live)])
    }),
    seeded(),
  )
})

test('of any web of imports, each file within four hops is loaded once, and no other', async () => {
  const folder = scratchFolder()
  const reader = {
    home: folder,
    stat: (path: string) => statSync(path, { throwIfNoEntry: false }),
    isExcluded: () => false,
    mayRead: () => true,
    isTrusted: () => false,
    warn() {},
  }
  // Short steps make long chains.
  const steps = fc.array(fc.constantFrom(1, 1, 1, 2, 0, 7, 6), { minLength: 1, maxLength: 2 })
  await fc.assert(
    fc.property(fc.array(steps, { minLength: 8, maxLength: 8 }), (all) => {
      const web = all.map((own, file) => own.map((step) => (file + step) % 8))
      for (const [file, targets] of web.entries())
        writeFileSync(join(folder, `${file}.md`), targets.map((target) => `@${target}.md`).join('\n'))
      const within = (file: number, hops: number): number[] =>
        hops < 0 ? [] : [file, ...web[file].flatMap((target) => within(target, hops - 1))]
      const loaded = loadWithImports(reader, join(folder, '0.md'), { scope: 'project', bounds: [folder] })
      expect(loaded.map(({ path }) => Number(basename(path, '.md'))).sort()).toEqual([...new Set(within(0, 4))].sort())
    }),
    seeded(5),
  )
})
