import { expect, test } from 'bun:test'
import * as fc from 'fast-check'
import type { Behavior } from '../../src/core/permission'
import { matchesWildcard } from '../../src/core/wildcard'
import { parseRules } from '../../src/permissions/rules/parse'
import { literalPattern } from '../../src/permissions/rules/paths'
import { judge, policyFor } from '../permissions/policy'
import { seeded, textOf } from './seeded'

const name = textOf([...'abB한.*?[]{}(),!+@|$^-:'], 1, 5).filter((each) => !/^\.\.?$/.test(each))
const pathOf = (part: fc.Arbitrary<string>) =>
  fc.array(part, { minLength: 1, maxLength: 3 }).map((names) => names.join('/'))

const POLICY = policyFor()

function parsed(behavior: Behavior, text: string) {
  const problems: string[] = []
  const rules = parseRules([{ text, behavior, origin: 'a', anchor: '/w/app' }], POLICY, (each) => problems.push(each))
  return { rules, problems }
}

const writing = (behavior: Behavior, rule: string, path: string) =>
  judge({ ...POLICY, rules: parsed(behavior, rule).rules }, 'Edit', { kind: 'write', path: `/w/app/${path}` }).verdict

test('a rule made for one path binds that path, and allows no other, whatever is in its name', async () => {
  await fc.assert(
    fc.property(pathOf(name), pathOf(name), (path, other) => {
      const rule = `Edit(/${literalPattern(path)})`
      expect([writing('allow', rule, path), writing('deny', rule, path)]).toEqual(['allow', 'deny'])
      for (const near of [other, `${path}x`, path.replace(/[^/]$/, 'x'), path.trimEnd()])
        if (!`${near}/`.startsWith(`${path}/`)) expect(writing('allow', rule, near)).toBe('ask')
    }),
    seeded(),
  )
})

test('whatever a pattern allows, the same pattern denies', async () => {
  const glob = textOf(['a', 'b', '/', '/', '*', '**', '?', '[ab]', '{a,b}', './', '.', '[', '{', '\\', '(', ')'], 1, 5)
  let allowed = 0
  await fc.assert(
    fc.property(glob, pathOf(textOf(['a', 'b'], 1, 2)), (spec, path) => {
      if (writing('allow', `Edit(${spec})`, path) !== 'allow') return
      allowed++
      expect(writing('deny', `Edit(${spec})`, path)).toBe('deny')
    }),
    seeded(),
  )
  expect(allowed).toBeGreaterThan(0)
})

test('any text is a rule or is complained of, and a restriction never becomes an allowance', async () => {
  const tool = fc.constantFrom('Bash', 'bash', 'Read', 'Edit', 'WebFetch', 'Agent', 'Task', 'mcp__a', '*', ' ', '')
  const rest = textOf([...'(()))*:, \n\\/!~[]{}한', 'git', 'domain:', 'Read(', '..'])
  await fc.assert(
    fc.property(tool, rest, fc.constantFrom('allow', 'ask', 'deny'), (start, end, behavior) => {
      const { rules, problems } = parsed(behavior, start + end)
      expect(rules.length + problems.length).toBeGreaterThan(0)
      for (const rule of rules) {
        expect(rule.behavior === 'allow').toBe(behavior === 'allow')
        if (rule.behavior !== behavior) expect(problems).not.toEqual([])
      }
    }),
    seeded(),
  )
})

test('a wildcard matches what its regular expression does', async () => {
  await fc.assert(
    fc.property(textOf([...'ab**']), textOf([...'aab*']), (pattern, text) => {
      expect(matchesWildcard(pattern, text)).toBe(new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(text))
    }),
    seeded(),
  )
})
