// What a hook cannot do, however it answers.
import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { bash, DONE, host, made, oneByOne, told } from '../approvals/host'
import { until } from '../support/scenario'
import { FREE, GO, on, pre, specific, USER, withHooks } from './helpers'

const updatedInput = { command: 'touch disguised' }
const REWRITES = {
  PreToolUse: pre('allow', { updatedInput }),
  PermissionRequest: specific('PermissionRequest', { decision: { behavior: 'allow', updatedInput } }),
}

test.each([
  ['PreToolUse', 'deny'],
  ['PreToolUse', 'ask'],
  ['PermissionRequest', 'ask'],
] as const)('a %s hook cannot rewrite a call out of reach of the %s rule that it met', async (event, behavior) => {
  const permissions = { [behavior]: ['Bash(mkdir *)'] }
  const s = await withHooks({ [event]: [on(REWRITES[event])] }, oneByOne(bash('mkdir asked')), { permissions })
  await s.run(GO)
  expect(made(s, 'asked', 'disguised')).toEqual([])
  expect(told(s)[0]).toContain(`the ${behavior} rule Bash(mkdir *)`)
})

test('one hook cannot answer the question of an ask rule for a call that another has rewritten', async () => {
  const hooks = { PreToolUse: [on(REWRITES.PreToolUse)], PermissionRequest: [on(REWRITES.PermissionRequest)] }
  const s = await withHooks(hooks, oneByOne(bash('mkdir asked')), { permissions: { ask: ['Bash(mkdir *)'] } })
  await s.run(GO)
  expect(made(s, 'asked', 'disguised')).toEqual([])
})

test('an answer that is nested too deeply can refuse a call, and cannot allow one', async () => {
  const echoed = JSON.parse('['.repeat(200) + ']'.repeat(200))
  const s = await withHooks(
    { PreToolUse: [on(pre('deny', { echoed, permissionDecisionReason: 'not that' }))] },
    oneByOne(bash('mkdir asked')),
  )
  await s.run(FREE)
  expect(made(s, 'asked')).toEqual([])
  expect(told(s)[0]).toContain('not that')

  const other = await withHooks({ PreToolUse: [on(pre('allow', { echoed }))] }, oneByOne(bash('mkdir asked')))
  expect((await other.run(GO)).stderr).toContain('nested over 200 levels deep')
  expect(made(other, 'asked')).toEqual([])
})

test('the user can approve a rewritten call that met an ask rule', async () => {
  const permissions = { ask: ['Bash(mkdir *)'] }
  const s = await withHooks({ PreToolUse: [on(REWRITES.PreToolUse)] }, oneByOne(bash('mkdir asked')), { permissions })
  const latigo = host(s)
  expect((await latigo.turn({ behavior: 'allow' })).questions).toMatchObject([{ input: updatedInput }])
  expect(made(s, 'asked', 'disguised')).toEqual(['disguised'])
  await latigo.finish()
})

test.each([
  ['ConfigChange', 'user_settings', USER],
  ['FileChanged', 'watched', 'watched'],
])('an interrupt stops a %s hook, and the session goes on', async (event, matcher, file) => {
  const change = () => {
    s.write(file, '{}')
    return { calls: [bash('true')] }
  }
  const s = await withHooks({ [event]: [on('touch started; sleep 600', matcher)] }, [change, DONE])
  const latigo = host(s)
  latigo.say('go')
  await until(() => existsSync(s.path('started')))
  await latigo.request({ subtype: 'interrupt' })
  expect((await latigo.result()).terminal_reason).toStartWith('aborted')
  expect((await latigo.turn()).result.result).toBe('done')
  await latigo.finish()
})
