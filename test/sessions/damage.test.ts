import { describe, expect, test } from 'bun:test'
import type { ProtocolName } from '../support/fake/types'
import { call, protocols, scenario } from '../support/scenario'

const WORDS = ['prompt-one', 'reply-one', 'file-a', 'file-b', 'reply-two', 'prompt-two', 'reply-three']
const wordsIn = (text = '') => text.match(new RegExp(WORDS.join('|'), 'g')) ?? []
const linesOf = (log: string) => log.trimEnd().split('\n')
const joined = (lines: string[]) => `${lines.join('\n')}\n`

/** Two turns with thinking and parallel calls. The server checks every rule of the API on each resume. */
async function recorded(protocol: ProtocolName = 'anthropic') {
  const calls = ['a', 'b'].map((file_path) => call('Read', { file_path }))
  const s = await scenario({
    protocol,
    files: { a: 'file-a', b: 'file-b' },
    script: [
      { thinking: 'Hmm.', text: 'reply-one', calls },
      { thinking: 'Aha.', text: 'reply-two' },
      { thinking: 'Well.', text: 'reply-three' },
    ],
  })
  await s.run(['-p', 'prompt-one'])
  await s.run(['-p', 'prompt-two', '-c'])
  const path = s.logPath()

  /** With `content`, the log is replaced first. Without, the request must extend the one before. */
  async function resume(content?: string | Uint8Array, options: Parameters<typeof s.run>[1] = {}) {
    if (content !== undefined) s.write(path, content)
    s.script([{ thinking: 'Again.', text: 'resumed', breaksPrefix: content !== undefined }])
    const run = await s.run(['-p', 'go on', '--continue'], options)
    expect({ stdout: run.stdout, stderr: run.stderr }).toMatchObject({ stdout: 'resumed\n' })
    return { ...s.requests.at(-1), stderr: run.stderr }
  }
  return { s, path, log: s.read(path), resume }
}

describe('damage in the middle', () => {
  const damages: [string, ProtocolName, (line: string) => string][] = [
    ['cut in half', 'anthropic', (line) => line.slice(0, line.length / 2)],
    ['a run of NULs', 'chat', (line) => '\0'.repeat(line.length)],
  ]
  for (const [name, protocol, damage] of damages)
    test(`with each line ${name} in turn, all the others reach the model in order (${protocol})`, async () => {
      const { s, path, log, resume } = await recorded(protocol)
      const lines = linesOf(log)
      for (const [index, line] of lines.entries()) {
        const content = joined(lines.with(index, damage(line)))
        const request = await resume(content)
        expect(wordsIn(request.text)).toEqual(WORDS.filter((word) => !line.includes(word)))
        expect(request.text).toContain(`Working directory: ${s.repo}`)
        expect(request.system).toStartWith('You are Latigo')
        expect(request.stderr).toContain(`line ${index + 1} of ${path}`)
        expect(s.read(path)).toStartWith(content)
      }
    }, 60_000)

  test('a gap is reported once, and the records of its repair can be lost too', async () => {
    const { s, path, log, resume } = await recorded()
    await resume(log.replace(/.*prompt-one.*/, 'garbage'))
    expect((await resume()).stderr).toBe('')
    const repaired = s.read(path)
    for (const kind of ['repair', 'damage']) {
      const request = await resume(repaired.replace(new RegExp(`.*"kind":"${kind}".*`), '{"id":"x"}'))
      expect(request.stderr).toContain('damaged')
      expect(wordsIn(request.text)).toEqual(WORDS.slice(1))
    }
  })

  test('a line that is gone without trace is reported, and voids the thinking after it', async () => {
    const { log, resume } = await recorded()
    const request = await resume(log.replace(/.*prompt-one.*\n/, ''))
    expect(request.stderr).toContain('Recovered the session')
    expect(wordsIn(request.text)).toEqual(WORDS.slice(1))
    expect((await resume()).stderr).toBe('')
  })

  test('NULs in place of a line end cost neither record', async () => {
    const { log, resume } = await recorded()
    expect(wordsIn((await resume(log.replace(/(prompt-one.*)\n/, '$1\0\0\0'))).text)).toEqual(WORDS)
  })

  test.each([
    ['a message with no content', /"content":\[[^\]]*prompt-two"\}\]/, '"content":[]'],
    ['a message that holds a thought', '"type":"text","text":"prompt-two"', '"type":"thinking","text":"x"'],
    ['a tool with no name', '"tools":[', '"tools":[null,'],
  ])('%s is set aside, though its JSON is sound', async (_, from, to) => {
    const { log, resume } = await recorded()
    expect((await resume(log.replace(from, to))).stderr).toContain('1 damaged line')
  })

  test('a session whose first entry is lost keeps its model', async () => {
    const { s, log, resume } = await recorded('chat')
    const request = await resume(log.replace(/.*"kind":"epoch".*/, 'garbage'), {
      model: false,
      env: s.envFor('anthropic'),
    })
    expect(request.body.model).toBe('fake-model')
  })

  test('a call whose start may have been lost is not said to be unrun', async () => {
    const { log, resume } = await recorded()
    const request = await resume(log.replace(/[^\n]*"kind":"tool_start".*/s, 'garbage\n'))
    expect(request.results?.[0]?.text).toContain('effects are unknown')
  })

  for (const protocol of protocols)
    test(`a result that matches no call is not sent as a result (${protocol})`, async () => {
      const { log, resume } = await recorded(protocol)
      const request = await resume(log.replace(/("kind":"tool_result","callId":")/, '$1stray'))
      expect(wordsIn(request.text)).toEqual(WORDS)
      expect(JSON.stringify(request.body)).not.toContain('stray')
    })
})

describe('a log cut short', () => {
  test('a torn last line is reported once, and costs no thinking', async () => {
    const { s, log, resume } = await recorded()
    const request = await resume(`${log}{"id":"torn","kind":"user","con`)
    expect(request.stderr).toMatch(/^latigo: Recovered .*1 damaged line.*\n$/)
    expect(JSON.stringify(request.body)).toMatch(/Hmm\..*Aha\..*Well\./)
    expect((await resume()).stderr).toBe('')
    expect(s.requests.at(-1)?.text).toMatch(/reply-three.*go on.*resumed.*go on/s)
  })

  test('it resumes from any byte, with every whole entry before the cut', async () => {
    const { s, path, log, resume } = await recorded()
    let seed = 20_240_229
    const random = (below: number) => {
      seed = (seed * 48_271) % 2_147_483_647
      return seed % below
    }
    // Most bytes are the stored prompt's, so a line is drawn first.
    const lines = linesOf(log)
    const cuts = Array.from({ length: 12 }, () => {
      const line = lines[random(lines.length)] ?? ''
      return log.indexOf(line) + random(line.length)
    })
    for (const cut of [1, 5, 30, log.indexOf('\n'), log.length - 1, ...cuts]) {
      const kept = log.slice(0, cut)
      const whole = kept.slice(0, kept.lastIndexOf('\n') + 1)
      expect(wordsIn((await resume(kept)).text)).toEqual(WORDS.filter((word) => whole.includes(word)))
      expect(s.read(path)).toMatch(/^\{"format":"latigo-session","version":1,.*\}$/m)
    }
  }, 60_000)

  test('a log that a power cut left as NULs can be carried on', async () => {
    const { resume } = await recorded()
    expect((await resume(new Uint8Array(4096))).stderr).toContain('1 damaged line')
    expect((await resume()).stderr).toBe('')
  })
})
