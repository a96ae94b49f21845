/** The gateway: killed again and again under load, and with many turns running at once. */
import { randomInt } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Bench, Part } from '../part'
import { daemonAt } from '../support/daemon'
import { MIB, residentBytes } from '../support/memory'
import { startModel } from '../support/model'
import { commitAll, makeProject, newSeat } from '../support/workspace'

const CLIENTS = 8

const timesIn = (text: string, part: string) => text.split(part).length - 1
const lastJob = (sent: string) => sent.match(/(?<=Do job-)\d+(?=\.)/g)?.at(-1)

async function killedUnderLoad(bench: Bench, project: string): Promise<void> {
  const seat = newSeat(bench, bench.latigo, project)
  const marks = join(seat.cwd, 'marks')
  let calls = 0
  // Like a careful model, it makes a call again only if it was told that the call did not run.
  const model = startModel(({ messages }) => {
    const whole = JSON.stringify(messages)
    const job = lastJob(whole)
    const sent = whole.slice(whole.lastIndexOf(`Do job-${job}.`))
    const isDue = timesIn(sent, '"tool_use"') === timesIn(sent, 'This call was not run')
    return isDue ? seat.agent.shell(`echo job-${job} call-${++calls} >> marks; sleep 0.05`) : `Did job-${job}.`
  })
  const daemon = await daemonAt(seat, model.url)
  let running = await daemon.start()
  let [jobs, isKilling, cutShort, busy] = [0, true, 0, 0]

  async function client(session: string): Promise<void> {
    while (isKilling) {
      const job = ++jobs
      const accepted = await daemon.send(session, `Do job-${job}.`)
      busy++
      const { text, outcome } = await daemon.resultOf(accepted)
      busy--
      if (text !== `Did job-${job}.` || outcome.reason !== 'completed')
        throw new Error(`job-${job} ended with ${JSON.stringify({ text, outcome })}.`)
    }
  }
  async function killer(): Promise<void> {
    for (let kill = 0; kill < bench.kills; kill++) {
      await sleep(randomInt(1200))
      cutShort += busy
      await running.kill()
      running = await daemon.start()
    }
    isKilling = false
  }
  const sessions = await Promise.all(Array.from({ length: CLIENTS }, daemon.newSession))
  await Promise.all([killer(), ...sessions.map(client)]).finally(model.stop)

  const ran = readFileSync(marks, 'utf8').match(/job-\d+/g) ?? []
  if (new Set(ran).size < ran.length) throw new Error(`${ran.length - new Set(ran).size} calls ran twice.`)
  const logs = readdirSync(seat.home, { recursive: true, encoding: 'utf8' })
    .filter((name) => sessions.some((id) => name.endsWith(`${id}.jsonl`)))
    .map((name) => readFileSync(join(seat.home, name), 'utf8'))
    .join('')
  for (let job = 1; job <= jobs; job++) {
    const prompts = timesIn(logs, `Do job-${job}.`)
    if (prompts !== 1) throw new Error(`job-${job} is in the logs ${prompts} times.`)
  }
  const unknown = timesIn(logs, 'so its effects are unknown')
  if (ran.length + unknown < jobs)
    throw new Error(`Only ${ran.length} of ${jobs} calls ran, and ${unknown} were cut off.`)
  const note = (label: string, value: number) =>
    bench.note({ label: `${bench.kills} kills: ${label}` }, bench.latigo.name, value)
  note('messages accepted, each logged once and answered', jobs)
  note('messages open at a kill', cutShort)
  note('turns resumed', timesIn(logs, '"topic":"restart"'))
  note('commands run, none twice', ran.length)
  note('commands cut off, and reported so', unknown)
}

/** Each session runs a command, and no last reply is given until all have asked for theirs. */
async function manyAtOnce(bench: Bench, project: string): Promise<void> {
  const { crowd, latigo } = bench
  const seat = newSeat(bench, latigo, project)
  const allThere = Promise.withResolvers<void>()
  let [waiting, memoryBytes] = [0, 0]
  async function* held(job: string | undefined) {
    yield 'Did '
    if (++waiting === crowd) {
      memoryBytes = residentBytes(running.pid)
      allThere.resolve()
    }
    await allThere.promise
    yield `job-${job}.`
  }
  const model = startModel(({ messages }) => {
    const sent = JSON.stringify(messages)
    const job = lastJob(sent)
    return sent.includes(`output-${job}`) ? held(job) : seat.agent.shell(`echo output-$((${job}))`)
  })
  const daemon = await daemonAt(seat, model.url)
  const running = await daemon.start()
  const startedAt = performance.now()
  async function client(job: number): Promise<void> {
    const accepted = await daemon.send(await daemon.newSession(), `Do job-${job}.`)
    await Promise.race([allThere.promise, sleep(120_000, undefined, { ref: false })])
    const { text } = await daemon.resultOf(accepted)
    if (text !== `Did job-${job}.`) throw new Error(`job-${job} ended with "${text}".`)
  }
  await Promise.all(Array.from({ length: crowd }, (_, at) => client(at + 1))).finally(model.stop)
  const label = `${crowd} sessions at once`
  bench.note({ label: `${label}: whole run, s` }, latigo.name, (performance.now() - startedAt) / 1000)
  const peak = Math.max(memoryBytes, residentBytes(running.pid))
  bench.note({ label: `${label}: peak MiB, with child processes`, under: 500 }, latigo.name, peak / MIB)
  await running.kill()
}

export const gateway: Part = {
  name: 'gateway',
  peers: [],
  async run(bench) {
    const project = makeProject(bench.scratch, bench.steps)
    commitAll(project)
    await manyAtOnce(bench, project)
    await killedUnderLoad(bench, project)
  },
}
