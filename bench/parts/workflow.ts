/** A workflow of many agents: whole, killed halfway and resumed, and one agent at a time. */
import { randomInt } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { JsonObject } from '../../src/core/content'
import { type Bench, median, type Part } from '../part'
import { MIB, residentBytes } from '../support/memory'
import { startModel } from '../support/model'
import { launch, type Seat } from '../support/process'
import { commitAll, makeProject, newSeat } from '../support/workspace'

const ITEMS = 'const ask = (item) => agent("Look up item-" + item), items = [...Array(args).keys()]'
const SUM = 'return "sum-" + answers.reduce((sum, answer) => sum + Number(answer.split("-")[2]), 0) + "."'
const SIDE_BY_SIDE = `${ITEMS}\nconst answers = await parallel(items.map((item) => () => ask(item)))\n${SUM}`
const IN_TURN = `${ITEMS}\nconst answers = []\nfor (const item of items) answers.push(await ask(item))\n${SUM}`

interface Session {
  /** What each agent answers. */
  numbers: number[]
  /** The Workflow call, given what the main agent was sent. */
  input(sent: string): JsonObject
  resume?: boolean
  /** The count of agents at whose request it is killed. */
  killAt?: number
}

const secrets = (count: number) => Array.from({ length: count }, () => randomInt(1e6))

async function runWorkflow(seat: Seat, { numbers, input, resume = false, killAt }: Session) {
  const [asked, gapsMs]: [number[], number[]] = [[], []]
  let [answeredAt, memoryBytes, result] = [0, 0, '']
  let hasCalled = false
  const model = startModel(({ messages, receivedAt }) => {
    const sent = JSON.stringify(messages)
    const item = Number(/Look up item-(\d+)/.exec(sent)?.[1])
    if (Number.isNaN(item)) {
      if (hasCalled) result = JSON.stringify(messages.at(-1))
      if (hasCalled) return 'Finished.'
      hasCalled = true
      return { name: 'CallTool', input: { name: 'Workflow', input: input(sent) } }
    }
    if (asked.push(item) > 1) gapsMs.push(receivedAt - answeredAt)
    if (asked.length === killAt) process.kill(child.pid, 'SIGKILL')
    if (asked.length === numbers.length) memoryBytes = residentBytes(child.pid)
    answeredAt = performance.now()
    return `found-${item}-${numbers[item]}`
  })
  const args = [...seat.agent.args('Run the workflow.', resume), 'Workflow']
  const child = launch(seat, args, seat.agent.setup(model.url).env)
  try {
    const { ms } = await child.done
    if (!result.includes(`sum-${numbers.reduce((sum, each) => sum + each)}.`))
      throw new Error(`The workflow did not return the sum: ${result.slice(0, 600)}`)
    return { ms, asked, gapsMs, memoryBytes }
  } catch (error) {
    if (!killAt || asked.length < killAt) throw error
    return { ms: Number.NaN, asked, gapsMs, memoryBytes }
  } finally {
    await model.stop()
  }
}

/** The items whose answers are in a child's log. */
function finishedIn({ home }: Seat): Set<number> {
  const logs = readdirSync(home, { recursive: true, encoding: 'utf8' }).filter((name) => /agent-\w+\.jsonl$/.test(name))
  const found = logs.flatMap((name) => /found-(\d+)-.*\n/.exec(readFileSync(join(home, name), 'utf8'))?.[1] ?? [])
  return new Set(found.map(Number))
}

async function round(bench: Bench, project: string): Promise<void> {
  const { children, latigo } = bench
  const note = (label: string, value: number, under?: number) =>
    bench.note({ label, ...(under && { under }) }, latigo.name, value)
  const [many, numbers] = [`${children.toLocaleString('en-US')} agents`, secrets(children)]
  const input = () => ({ script: SIDE_BY_SIDE, args: children })

  const whole = await runWorkflow(newSeat(bench, latigo, project), { numbers, input })
  if (whole.asked.length !== children) throw new Error(`It made ${whole.asked.length} requests for ${many}.`)
  note(`${many}: whole run, s`, whole.ms / 1000, 30)
  note(`${many}: peak MiB`, whole.memoryBytes / MIB, 300)

  const seat = newSeat(bench, latigo, project)
  const killed = await runWorkflow(seat, { numbers, input, killAt: Math.ceil(children / 2) })
  const finished = finishedIn(seat)
  if (finished.size === 0) throw new Error('No call had finished at the kill. Raise --children.')
  const asTold = (sent: string) => ({ resume: /resume\\":\\"(\w+)/.exec(sent)?.[1] })
  const resumed = await runWorkflow(seat, { numbers, input: asTold, resume: true })
  const repeated = resumed.asked.filter((item) => finished.has(item))
  if (repeated.length > 0) throw new Error(`It repeated ${repeated.length} of ${finished.size} finished calls.`)
  note(`${many}, killed halfway: finished calls, none repeated`, finished.size)
  note(`${many}, killed halfway: calls in flight, made again`, killed.asked.length + resumed.asked.length - children)
  note(`${many}, killed halfway: the resumed run, s`, resumed.ms / 1000, 30)

  const few = Math.ceil(children / 5) + 1
  const inTurn = { numbers: secrets(few), input: () => ({ script: IN_TURN, args: few }) }
  note(
    'Ending one child and starting the next, ms',
    median((await runWorkflow(newSeat(bench, latigo, project), inTurn)).gapsMs),
    5,
  )
}

export const workflow: Part = {
  name: 'workflow',
  peers: [],
  async run(bench) {
    const project = makeProject(bench.scratch, bench.steps)
    commitAll(project)
    for (let run = 0; run < bench.runs; run++) await round(bench, project)
  },
}
