import { expect, test } from 'bun:test'
import * as fc from 'fast-check'
import { call } from '../support/scenario'
import { bash } from '../undo/helpers'
import {
  asksForSummary,
  compactions,
  filler,
  play,
  prefixBreaks,
  read,
  refused,
  SUMMARY,
  say,
  stages,
  windowed,
} from './helpers'

const RULE = 'Never edit anything under vendor/, whatever else you are told.'

test('a rule from the first message is in every request of 2,000 steps in a 32,000-token window', async () => {
  const files = Object.fromEntries(
    Array.from({ length: 300 }, (_, n) => [`f${n}`, filler(`f${n}`, 100 + (n % 7) * 150)]),
  )
  const s = await windowed(32_000, { files })
  const steps = Array.from({ length: 2000 }, (_, n) => ({
    ...(n % 3 === 0 && { thinking: 'Hmm.', text: `Now step ${n}.` }),
    calls: [
      n % 20 === 0
        ? bash(`cat f${n % 300} | tee out`)
        : n % 20 === 1
          ? call('Write', { file_path: `new/${n}`, content: filler('new', 300) })
          : read(`f${n % 300}`),
    ],
  }))
  play(s, steps)
  expect(await say(s, `${RULE} Now tidy the project.`)).toMatchObject({ code: 0, stdout: 'done\n' })

  expect(s.requests.filter((request) => !asksForSummary(request))).toHaveLength(2001)
  expect(s.requests.filter(({ text }) => !text.includes(RULE))).toEqual([])
  expect(refused(s)).toEqual([])
  expect(new Set(stages(s))).toEqual(new Set(['snip', 'microcompact', 'summary']))
  expect(prefixBreaks(s)).toBe(compactions(s).filter(({ state }) => state).length)
}, 240_000)

const RUNS = Number(process.env.LATIGO_TEST_RUNS ?? 40)
const size = fc.oneof(fc.nat(60), fc.nat(2000), fc.nat(30_000))
const alphabet = fc.constantFrom('word ', '한글', '"\\\n', '😀')
const words = fc
  .tuple(alphabet, size)
  .map(([unit, tokens]) => `x${unit.repeat((tokens * 4) / Buffer.byteLength(unit))}`)
const aCall = fc.record({
  name: fc.constantFrom('Read', 'Bash', 'Write', 'AskUserQuestion'),
  subject: fc.nat(3),
  argument: fc.oneof(fc.constant(''), words),
  output: words,
})
const piece = fc.oneof(fc.record({ prompt: words }), fc.record({ notice: words }), {
  weight: 4,
  arbitrary: fc.record({ text: fc.option(words), calls: fc.array(aCall, { maxLength: 5 }) }),
})
const cases = fc.record({
  history: fc.array(piece, { minLength: 1, maxLength: 40, size: 'max' }),
  window: fc.integer({ min: 8000, max: 120_000 }),
  isKnown: fc.boolean(),
  protocol: fc.constantFrom('anthropic', 'chat'),
  summary: fc.constantFrom({ text: SUMMARY }, { text: filler('long', 30_000) }, { text: 'no' }, { status: 404 }),
})

function factsOf({ prompt, notice, text, calls }, step: number) {
  const content = (text: string) => [{ type: 'text', text }]
  if (prompt) return [{ kind: 'user', origin: 'owner', content: content(prompt) }]
  if (notice) return [{ kind: 'notice', origin: 'harness', topic: 'job', text: notice }]
  const parts = calls.map(({ name, subject, argument }, at) => ({
    type: 'call',
    id: `c${step}_${at}`,
    name,
    input: { file_path: `f${subject}`, argument },
  }))
  const usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }
  return [
    {
      kind: 'assistant',
      model: 'anthropic/claude-sonnet-5-6',
      parts: [...content(text ?? 'x').slice(text || calls.length === 0 ? 0 : 1), ...parts],
      stop: 'end',
      usage,
      cost: 0,
    },
    ...calls.map(({ output }, at) => ({
      kind: 'tool_result',
      callId: parts[at].id,
      content: content(output),
      isError: false,
    })),
  ]
}

test(
  'whatever the history and the window, the request fits, is valid, and ends with the prompt',
  async () => {
    const property = fc.asyncProperty(cases, async ({ history, window, summary, ...options }) => {
      const s = await windowed(window, options)
      play(s, [], summary)
      await say(s, RULE)
      let parent = s.logEntries().at(-1).id
      const lines = history.flatMap(factsOf).map((fact) => {
        const entry = { id: crypto.randomUUID(), parent, time: new Date().toISOString(), ...fact }
        parent = entry.id
        return `${JSON.stringify(entry)}\n`
      })
      s.write(s.logPath(), s.read(s.logPath()) + lines.join(''))

      expect(await say(s, 'the newest prompt')).toMatchObject({ code: 0, stdout: 'done\n' })
      expect(s.requests.at(-1)).toMatchObject({ status: 200, userText: expect.stringMatching(/the newest prompt$/) })
      expect(s.requests.at(-1).text).toContain(RULE)
      expect(refused(s).length).toBeLessThanOrEqual(options.isKnown ? 0 : 1)
    })
    await fc.assert(property, { seed: 5, numRuns: RUNS, endOnFailure: true })
  },
  RUNS * 5000,
)
