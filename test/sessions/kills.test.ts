// SIGKILL at seeded points of a task. The server checks every rule of the API, and the prefix, on each resume.
// Set LATIGO_TEST_KILLS for a longer search.
import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import * as fc from 'fast-check'
import { STREAM_OUTPUT } from '../headless/helpers'
import { call, protocols, scenario } from '../support/scenario'
import { ALLOW, bash, treeOf, yes } from '../undo/helpers'

const KILLS = Number(process.env.LATIGO_TEST_KILLS ?? 30)
const KILLS_A_SESSION = 10

/** A kill comes `delay` ms after the run's nth request, or five times that after its start. */
const killPoint = fc.record({ request: fc.nat(3), delay: fc.noBias(fc.nat(30)) })

const callsFor = (step: number) =>
  [
    [bash(`echo ${step} >> ran; echo finished-${step}.`)],
    [call('Read', { file_path: 'seed' }), bash(`echo ${step} >> ran; sleep 0.01; echo finished-${step}.`)],
    [call('Write', { file_path: `out/${step}`, content: 'x' }), bash(`echo ${step} >> ran; echo finished-${step}.`)],
  ][step % 3]?.map((each, index) => ({ ...each, id: `call_${step}_${index}` }))

for (let session = 0; session < KILLS / KILLS_A_SESSION; session++) {
  const protocol = protocols[session % 2]
  test(`session ${session} is killed ${KILLS_A_SESSION} times and goes on (${protocol})`, async () => {
    const s = await scenario({ protocol, files: { seed: 'seed' } })
    const before = treeOf(s.repo)
    let steps = 0
    let onRequest = () => {}
    // The model never asks for a command twice, so a repeat could only be the harness's.
    s.script([
      () => {
        onRequest()
        return { thinking: 'Hmm.', calls: callsFor(++steps), repeat: true }
      },
    ])

    let printed = ''
    for (const { request, delay } of await fc.sample(killPoint, { seed: session, numRuns: KILLS_A_SESSION })) {
      const reached = Promise.withResolvers<void>()
      let left = request
      onRequest = () => --left === 0 && reached.resolve()
      const running = s.start(['-p', 'go on', '--continue', ...STREAM_OUTPUT, ...ALLOW])
      if (request > 0) await Promise.race([reached.promise, running.done])
      await sleep(request > 0 ? delay : delay * 5)
      running.kill('SIGKILL')
      const { signal, stdout, stderr } = await running.done
      expect({ signal, stderr }).toEqual({
        signal: 'SIGKILL',
        stderr: expect.stringMatching(/^(latigo: Recovered.*\n)?$/),
      })
      printed += stdout
    }
    // A dead run's request may still be on its way.
    s.script([(request) => ({ text: request.userText.endsWith('finish') ? 'done' : 'late', repeat: true })])
    expect((await s.run(['-p', 'finish', '--continue', ...ALLOW])).stdout).toBe('done\n')

    const last = s.requests.at(-1)
    const finishedIn = (text = '') => text.match(/(?<!echo )finished-\d+\./g) ?? []
    const known = finishedIn(printed + s.requests.map(({ text }) => text).join())
    expect(known.length).toBeGreaterThan(0)
    expect(new Set(finishedIn(last?.text))).toEqual(new Set(known))

    const ran = existsSync(s.path('ran')) ? s.read('ran').split('\n').filter(Boolean) : []
    expect(ran).toEqual([...new Set(ran)])
    // Whatever ran is in the conversation, and is not said to be unrun.
    const results = new Map(s.requests.flatMap(({ results }) => results.map(({ id, text }) => [id, text])))
    for (const step of ran)
      expect(results.get(callsFor(Number(step))?.at(-1)?.id)).toMatch(/^finished|interrupted while it ran/)

    await yes(s, 'undo', '--to', '1', '--uncertain')
    expect(treeOf(s.repo)).toEqual(before)
  }, 120_000)
}
