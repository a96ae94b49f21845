import { expect, test } from 'bun:test'
import { mine } from '../agents/kinds-helpers'
import { scenario } from '../support/scenario'

test("a word of a guest's command is never respelt", async () => {
  const s = await scenario({
    files: {
      ...mine('a', 'acp: [x, --version, 1.10]'),
      ...mine('b', 'acp:\n  - x\n  - 0x10'),
      ...mine('c', 'acp:\n  - x\n  - "1.10"\n  - 8080 # the port\n  - true'),
    },
  })
  const { stdout, stderr } = await s.run(['-p', '/agents c'])
  expect(stdout).toContain('acp: x 1.10 8080 true\n')
  expect(stderr).toContain('as 1.1. Put it in quotes')
  expect(stderr).toContain('as 16. Put it in quotes')
})
