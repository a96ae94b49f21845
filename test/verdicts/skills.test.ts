// Skills with `context: fork`.
import { expect, test } from 'bun:test'
import { firstResult } from '../agents/helpers'
import { bash, made } from '../approvals/host'
import { block, heard, JSON_OUT, on, RECORD, USER } from '../hooks/helpers'
import { DONE, load, mine, ours } from '../skills/helpers'
import { scenario } from '../support/scenario'

const KEY = '[audit]'
const BODY = `${KEY} Audit $0, with @notes.txt.`
const HOOKS = `hooks:\n  PreToolUse:\n    - hooks:\n        - type: command\n          command: ${JSON.stringify(RECORD)}`
const POWERS = `description: Audits\ncontext: fork\nmodel: haiku\nallowed-tools: Bash(touch *)\n${HOOKS}`
const files = { ...mine('audit', POWERS, BODY), 'notes.txt': 'the-notes' }
const audit = () => ({ [KEY]: [{ calls: [bash('touch child')] }, { text: 'Two findings.' }] })

test('loaded by the model, its text and powers go to the child alone', async () => {
  const s = await scenario({
    files,
    script: [{ calls: [load('audit', 'src')] }, { calls: [bash('touch parent')] }, DONE],
    threads: audit(),
  })
  await s.run(['-p', 'my-words', '--allowedTools', 'Skill(audit)'])
  const [task] = s.of(KEY)
  expect(task.text).toMatch(/the-notes.*Audit src/s)
  expect(task.text).not.toContain('my-words')
  expect(task.body.model).toContain('haiku')
  expect(firstResult(s.of()[1])).toContain('Two findings.')
  expect(s.of()[2].text).not.toContain('the-notes')
  expect(s.of()[2].body.model).toContain('sonnet')
  expect(made(s, 'child', 'parent')).toEqual(['child'])
  expect(heard(s)).toMatchObject([{ tool_input: { command: 'touch child' } }])
})

test('typed, its report is the answer, with a receipt, and it can be undone', async () => {
  const s = await scenario({ files, threads: audit() })
  const run = await s.run(['-p', '/audit src', ...JSON_OUT])
  expect(JSON.parse(run.stdout)).toMatchObject({ result: 'Two findings.', receipt: { files_changed: ['child'] } })
  expect((await s.run(['undo', '--yes'], { model: false })).code).toBe(0)
  expect(made(s, 'child')).toEqual([])
})

test('the next request has the command and the report, and nothing else of it', async () => {
  const s = await scenario({ files, threads: audit(), script: [DONE] })
  await s.run(['-p', '/audit src'])
  await s.run(['-p', '-c', 'Fix them'])
  expect(s.of()[0].text).toMatch(/\/audit src.*Two findings.*Fix them/s)
  expect(s.of()[0].text).not.toContain('the-notes')
})

test.each(['Agent(general-purpose)', 'Agent'])('the deny rule %s binds it, typed or loaded', async (rule) => {
  const s = await scenario({ files: mine('audit', 'context: fork'), script: [{ calls: [load('audit')] }, DONE] })
  const flags = ['--disallowedTools', rule, '--dangerously-skip-permissions']
  expect(await s.run(['-p', '/audit', ...flags])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`deny rule ${rule}`),
  })
  await s.run(['-p', 'go', ...flags])
  expect(firstResult(s.of()[1])).toContain(`deny rule ${rule}`)
})

test('an unknown type, a failing child and a hook that refuses the prompt are each named', async () => {
  const s = await scenario({
    files: { ...mine('odd', 'context: fork\nagent: nobody'), ...files },
    script: [{ calls: [load('odd')] }, DONE],
    threads: { [KEY]: [{ status: 400, message: 'broken' }] },
  })
  expect((await s.run(['-p', 'go'])).code).toBe(0)
  expect(firstResult(s.of()[1])).toContain('"nobody"')
  expect(await s.run(['-p', '/odd'])).toMatchObject({ code: 1, stderr: expect.stringContaining('"nobody"') })
  expect(await s.run(['-p', '/audit x'])).toMatchObject({ code: 1, stderr: expect.stringContaining('did not finish') })
  s.write(USER, JSON.stringify({ hooks: { UserPromptSubmit: [on(block('never'))] } }))
  expect((await s.run(['-p', '/audit x'])).stdout).toContain('never')
})

test("an untrusted folder's skill runs as a child with no powers, and cannot start itself again", async () => {
  const s = await scenario({
    files: ours('audit', POWERS, KEY),
    threads: { [KEY]: [{ calls: [load('audit'), bash('touch child')] }, DONE] },
  })
  expect((await s.run(['-p', '/audit'])).stderr).toContain('not trusted')
  expect(firstResult(s.of(KEY)[1])).toContain('Do it yourself')
  expect([made(s, 'child'), heard(s)]).toEqual([[], []])
})

test('the header is read however an editor saved it', async () => {
  const text = `\uFEFF---\r\ncontext: Fork \r\nagent: "general-purpose" \r\n---\r\n${KEY}\r\n`
  const s = await scenario({
    files: { '.claude/commands/검사.md': Buffer.from(text, 'utf16le') },
    threads: { [KEY]: [DONE] },
  })
  await s.run(['-p', '/검사'])
  expect(s.of(KEY)[0].system).toContain('Working for another agent')
})
