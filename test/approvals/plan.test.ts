import { expect, test } from 'bun:test'
import { SKIP_PERMISSIONS } from '../headless/helpers'
import type { ModelRequest } from '../support/fake/types'
import { call, scenario } from '../support/scenario'
import { ALLOW, bash, DENY, DONE, host, made, oneByOne, told, write } from './host'

const PLAN_MODE = ['--permission-mode', 'plan']
const planFile = (request?: ModelRequest) => /\/\S+\/plans\/[\w-]+\.md/.exec(request?.text ?? '')?.[0] ?? ''
const writePlan = (request: ModelRequest) => ({ calls: [write(planFile(request), 'Step one')] })
const exit = call('ExitPlanMode')
const denied = expect.stringMatching(/^Permission denied.*plan mode/)

test('plan mode reads and writes its plan, and denies the rest without asking', async () => {
  const calls = [write('a'), bash('touch b'), bash('echo > c'), bash('cat notes'), write('~/.latigo/plans/other.md')]
  const s = await scenario({ files: { notes: 'apple' }, script: [writePlan, ...oneByOne(...calls)] })
  const { questions } = await host(s, [...PLAN_MODE, '--allowedTools', 'Write']).turn()
  expect(questions).toEqual([])
  expect(s.requests[0]?.userText).toContain('Plan mode is on')
  expect(s.read(planFile(s.requests[0]))).toBe('Step one')
  expect(told(s).slice(1)).toEqual([denied, denied, denied, 'apple', denied])
  expect(made(s, 'a', 'b', 'c')).toEqual([])
})

test('entering, planning and leaving return to the earlier mode, with the same tools and prefix', async () => {
  const enter = { calls: [call('EnterPlanMode'), write('early')] }
  const s = await scenario({ script: [enter, writePlan, ...oneByOne(exit, write('late'))] })
  const h = host(s, ['--permission-mode', 'acceptEdits'])
  const { questions } = await h.turn(({ input }) => ({ ...ALLOW, updatedInput: input }))
  expect(questions).toMatchObject([
    {
      tool_name: 'ExitPlanMode',
      input: { plan: 'Step one', planFilePath: planFile(s.requests[1]) },
      permission_suggestions: [],
    },
  ])
  expect(made(s, 'early', 'late')).toEqual(['late'])
  expect(told(s)[3]).toBe('The user approved the plan. Carry it out.')
  expect(s.requests.map(({ userText }) => /Plan mode is (\w+)/.exec(userText)?.[1] ?? '')).toEqual([
    '',
    'on',
    '',
    'off',
    '',
  ])
  // The server checks the rest of the prefix.
  expect(new Set(s.requests.map(({ body }) => JSON.stringify([body.tools, body.system]))).size).toBe(1)
  const statuses = (await h.finish()).frames.filter(({ subtype }) => subtype === 'status')
  expect(statuses.map(({ permissionMode }) => permissionMode)).toEqual(['plan', 'acceptEdits'])
})

test.each(['answer', 'file'])(
  'a plan that the user edits in the %s is what the model gets and the file holds',
  async (where) => {
    const s = await scenario({ script: [writePlan, ...oneByOne(exit, write('a'))] })
    const updatedPermissions = [{ type: 'setMode', mode: 'acceptEdits', destination: 'session' }]
    await host(s, PLAN_MODE).turn(({ input }) => {
      if (where === 'file') s.write(input.planFilePath, 'Step two')
      return { ...ALLOW, updatedPermissions, updatedInput: where === 'file' ? input : { plan: 'Step two' } }
    })
    expect(told(s)[1]).toEndWith('it now reads:\n\nStep two')
    expect(s.read(planFile(s.requests[0]))).toBe('Step two')
    expect(made(s, 'a')).toEqual(['a'])
  },
)

test('a refused plan leaves plan mode on, whatever the rules allow', async () => {
  const s = await scenario({ script: oneByOne(exit, call('ExitPlanMode', { plan: 'Inline' }), write('a')) })
  const h = host(s, [...PLAN_MODE, SKIP_PERMISSIONS, '--allowedTools', 'ExitPlanMode'])
  expect((await h.turn({ ...DENY, message: 'Add tests' })).questions).toMatchObject([{ input: { plan: 'Inline' } }])
  expect(told(s)).toEqual([expect.stringContaining('no plan to show'), expect.stringContaining('Add tests'), denied])
})

test('a switch to plan mode overrules a yes to a question that was already open', async () => {
  const s = await scenario({ script: oneByOne(write('a')) })
  const h = host(s)
  await h.turn(() => h.request({ subtype: 'set_permission_mode', mode: 'plan' }).then(() => ALLOW))
  expect(told(s)).toEqual([denied])
})

test('a resumed session is told that plan mode is over', async () => {
  const s = await scenario({ script: [DONE, DONE] })
  await s.run(['-p', 'go', ...PLAN_MODE])
  await s.run(['-p', 'go', '--continue'])
  expect(s.requests[1]?.userText).toContain('Plan mode is off')
})

const questions = [{ question: 'Which store?', options: [{ label: 'SQLite' }, { label: 'Postgres' }] }]

test.each([[[]], [[SKIP_PERMISSIONS]], [['--allowedTools', 'AskUserQuestion']], [['--permission-mode', 'auto']]])(
  'with %j, a question for the user reaches them',
  async (args) => {
    const s = await scenario({ script: oneByOne(call('AskUserQuestion', { questions })) })
    const turn = await host(s, args).turn({
      ...ALLOW,
      updatedInput: { questions, answers: { 'Which store?': 'Postgres' } },
    })
    expect(turn.questions).toMatchObject([{ tool_name: 'AskUserQuestion', input: { questions } }])
    expect(told(s)).toEqual(['The user answered:\n\nWhich store?\nPostgres'])
  },
)

test('the model cannot answer its own question, even through a host that echoes the input', async () => {
  const forged = call('AskUserQuestion', { questions, answers: { 'Which store?': 'SQLite' } })
  const s = await scenario({ script: oneByOne(forged, call('AskUserQuestion', { questions })) })
  await host(s).turn(({ input }) => ({ ...ALLOW, updatedInput: input }))
  expect(told(s)).toEqual([
    expect.stringContaining('answers is not a parameter'),
    'The user answered:\n\nWhich store?\n(not answered)',
  ])
})

test('with nobody to answer, the tools that ask are not offered', async () => {
  const s = await scenario({ script: [DONE, { ...DONE, breaksPrefix: true }] })
  await s.run(['-p', 'go'])
  await host(s).turn()
  const [alone = [], hosted = []] = s.requests.map(({ toolNames }) => toolNames)
  expect(hosted.filter((name) => !alone.includes(name))).toEqual(['AskUserQuestion', 'EnterPlanMode', 'ExitPlanMode'])
})
