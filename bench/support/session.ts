/** One run of an agent against the scripted model. No agent can win by skipping work: each step has a proof. */
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { latestLog } from './logs'
import { residentBytes } from './memory'
import { type Call, type ModelRequest, startModel } from './model'
import { launch, type Seat } from './process'
import { proofOf, put, sourcePath } from './workspace'

interface Step {
  call: Call
  /** Must come back in the next request. */
  proof: string
}

export interface Session {
  first: ModelRequest
  startMs: number
  /** From each reply to the next request. */
  stepMs: number[]
  totalMs: number
  cpuMs: number
  memoryBytes: number
}

export async function runSession(seat: Seat, steps: Step[], { resume = false } = {}): Promise<Session> {
  let first: ModelRequest | undefined
  let answeredAt = 0
  let memoryBytes = 0
  let weighingMs = 0
  const stepMs: number[] = []
  const tails: string[] = []
  const model = startModel((request) => {
    if (first) {
      stepMs.push(request.receivedAt - answeredAt)
      tails.push(JSON.stringify(request.messages.slice(-2)))
    }
    first ??= request
    const step = steps[stepMs.length]
    answeredAt = performance.now()
    if (step) return step.call
    memoryBytes = residentBytes(child.pid)
    weighingMs = performance.now() - answeredAt
    return 'Finished.'
  })
  let child: ReturnType<typeof launch>
  try {
    const { env, files = {} } = seat.agent.setup(model.url)
    for (const [path, content] of Object.entries(files)) put(join(seat.home, path), content)
    child = launch(seat, seat.agent.args('Carry out the steps.', resume), env)
    const { ms, cpuMs } = await child.done
    if (!first) throw new Error('It sent no request.')
    if (tails.length !== steps.length) throw new Error(`It answered ${tails.length} times in ${steps.length} steps.`)
    for (const [index, { proof }] of steps.entries()) {
      const tail = tails[index] ?? ''
      if (!tail.includes(proof))
        throw new Error(`The output of step ${index + 1} did not come back: ${tail.slice(-400)}`)
    }
    return { first, startMs: first.receivedAt - child.startedAt, stepMs, totalMs: ms - weighingMs, cpuMs, memoryBytes }
  } finally {
    await model.stop()
  }
}

export const stepsOf = (count: number, callFor: (path: string, file: number) => Call): Step[] =>
  Array.from({ length: count }, (_, file) => ({ call: callFor(sourcePath(file), file), proof: proofOf(file) }))

export const runShellSteps = (seat: Seat, count: number): Promise<Session> =>
  runSession(
    seat,
    stepsOf(count, (path) => seat.agent.shell(`cat ${path}`)),
  )

/** Each step creates a file, which Latigo's log must record as a change. The files are removed afterwards. */
export async function runWritingSteps(seat: Seat, count: number): Promise<Session> {
  const token = crypto.randomUUID()
  const output = (step: number) => `written-${step}.txt`
  const steps = stepsOf(count, (path, step) => seat.agent.shell(`echo ${token} > ${output(step)} && cat ${path}`))
  const outputs = steps.map((_, step) => output(step))
  try {
    const session = await runSession(seat, steps)
    for (const name of outputs) {
      const path = join(seat.cwd, name)
      if (!existsSync(path) || !readFileSync(path, 'utf8').includes(token)) throw new Error(`It did not write ${name}.`)
    }
    if (seat.agent.name === 'latigo') requireCheckpoints(seat, outputs)
    return session
  } finally {
    for (const name of outputs) rmSync(join(seat.cwd, name), { force: true })
  }
}

function requireCheckpoints(seat: Seat, outputs: string[]): void {
  const changes = latestLog(seat.home)
    .entries.filter((entry) => entry.kind === 'changes')
    .filter((entry) => entry.callId)
  const missed = outputs.find((name, step) => !changes[step]?.files.some((file) => file.path === name))
  if (missed) throw new Error(`Its log has no checkpoint for the step that wrote ${missed}.`)
}
