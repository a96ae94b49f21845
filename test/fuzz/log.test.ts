// test/sessions/damage.test.ts breaks one line at a time. Here several break at once, some of them into valid JSON.
import { expect, test } from 'bun:test'
import * as fc from 'fast-check'
import { callsOf } from '../../src/core/content'
import { emptyConversation, fold } from '../../src/session/fold'
import { readTail } from '../../src/session/tail'
import { call, scenario } from '../support/scenario'
import { mutated } from './mutate'
import { seeded } from './seeded'

const wordsIn = (text: string): string[] => text.match(/kept-\w+/g) ?? []
const ALLOW = '--dangerously-skip-permissions'

async function recorded() {
  const todos = [{ content: 'a', status: 'completed', activeForm: 'a' }]
  const s = await scenario({
    files: { a: 'kept-a', b: 'kept-b' },
    script: [
      { text: 'kept-reply1', calls: ['a', 'b'].map((file_path) => call('Read', { file_path })) },
      { calls: [call('Write', { file_path: 'c', content: 'c' }), call('TodoWrite', { todos })] },
      { text: 'kept-reply2' },
      { text: 'kept-reply3' },
    ],
  })
  await s.run(['-p', 'kept-prompt1', ALLOW])
  await s.run(['-p', 'kept-prompt2', '-c', ALLOW])
  const path = s.logPath()
  const [header, ...lines] = s.read(path).trimEnd().split('\n')

  const damagesOf = (line: string) =>
    fc.oneof(
      { weight: 4, arbitrary: mutated(JSON.parse(line)).map((value) => JSON.stringify(value)) },
      fc.tuple(fc.nat(line.length), fc.constantFrom('', '\0\0', '\n', '"')).map(([at, end]) => line.slice(0, at) + end),
      fc.constantFrom('', `${line}\n${line}`),
    )
  const damage = fc.oneof(...lines.map((line, at) => damagesOf(line).map((text) => [at, text] as const)))
  /** Writes the damaged log, and returns its size and the words of its sound lines. */
  function apply(damages: (readonly [number, string])[]) {
    const changed = new Map(damages)
    const log = `${[header, ...lines.map((line, at) => changed.get(at) ?? line)].join('\n')}\n`
    s.write(path, log)
    const sound = lines.filter((_, at) => !changed.has(at))
    return { size: Buffer.byteLength(log), words: [...new Set(wordsIn(sound.join()))] }
  }
  return { s, path, apply, damages: fc.array(damage, { minLength: 1, maxLength: 4 }) }
}

const expectInOrder = (words: string[], text: string) =>
  expect([...new Set(wordsIn(text))].filter((word) => words.includes(word))).toEqual(words)

test('however a log is damaged, its sound entries are kept in order, and each call has one result', async () => {
  const { path, apply, damages } = await recorded()
  await fc.assert(
    fc.property(damages, (some) => {
      const { size, words } = apply(some)
      const conversation = emptyConversation()
      for (const entry of readTail(path, size).branch) fold(conversation, entry)
      const { messages, open } = conversation
      expectInOrder(words, JSON.stringify(messages))
      const asked = messages
        .flatMap((each) => (each.kind === 'assistant' ? callsOf(each.parts) : []))
        .map(({ id }) => id)
      const answered = messages.flatMap((each) => (each.kind === 'tool_result' ? each.callId : []))
      expect([...answered, ...open.map(({ call }) => call.id)]).toEqual([...new Set(asked)])
    }),
    seeded(),
  )
}, 600_000)

test('however a log is damaged, it resumes with a request that the strict server takes', async () => {
  const { s, apply, damages } = await recorded()
  await fc.assert(
    fc.asyncProperty(damages, async (some) => {
      const { words } = apply(some)
      s.script([{ text: 'resumed', breaksPrefix: true, optional: true }])
      const { stdout, stderr } = await s.run(['-p', 'go on', '-c', ALLOW])
      expect(stdout, stderr).toBe('resumed\n')
      expectInOrder(words, s.requests.at(-1)?.text ?? '')
    }),
    { ...seeded(50), endOnFailure: true },
  )
}, 600_000)
