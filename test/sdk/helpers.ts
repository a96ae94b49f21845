import { cpSync, mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { type Options, type Prompt, query } from 'latigo'
import { MODELS, type Scenario } from '../support/scenario'
import { afterThisTest } from '../support/setup'
import { scratchFolder } from '../support/system'

const CHECKOUT = join(import.meta.dir, '../..')

export const RUNTIMES = { Node: 'node', Bun: process.execPath }

/** A query from this process, in the scenario's world. */
export function ask(s: Scenario, prompt: Prompt | AsyncIterable<Prompt>, options: Options = {}) {
  const world = { cwd: s.repo, env: s.env, model: MODELS.anthropic, pathToLatigoExecutable: s.command([])[0] }
  const asked = query({ prompt, options: { ...world, ...options } })
  afterThisTest(asked.close)
  return asked
}

export const all = (messages: AsyncIterable<unknown>): Promise<any[]> => Array.fromAsync(messages)

export const resultsOf = (messages: any[]) => messages.filter(({ type }) => type === 'result')

/** Reads on to the next result, and leaves the query open. */
export async function turn(messages: AsyncIterator<any>): Promise<any[]> {
  const read = []
  while (read.at(-1)?.type !== 'result') {
    const { done, value } = await messages.next()
    if (done) throw new Error(`The query ended without a result, after ${JSON.stringify(read)}`)
    read.push(value)
  }
  return read
}

/** Prompts that a test gives one at a time. */
export function prompts() {
  const { readable, writable } = new TransformStream<Prompt, Prompt>()
  const writer = writable.getWriter()
  return {
    stream: readable as AsyncIterable<Prompt>,
    say: (prompt: Prompt) => void writer.write(prompt),
    end: () => void writer.close(),
  }
}

/** A project outside the checkout that depends on `latigo`: a real install if `.ci/installs` names one. */
export function project(): string {
  const folder = join(scratchFolder(), '내 project')
  const latigo = join(folder, 'node_modules/latigo')
  cpSync(join(CHECKOUT, 'examples/sdk'), folder, { recursive: true })
  mkdirSync(join(folder, 'node_modules'))
  symlinkSync(join(CHECKOUT, 'node_modules/zod'), join(folder, 'node_modules/zod'))
  if (process.env.LATIGO_TEST_PACKAGE) symlinkSync(process.env.LATIGO_TEST_PACKAGE, latigo)
  else {
    mkdirSync(join(latigo, 'bin'), { recursive: true })
    for (const part of ['package.json', 'sdk']) cpSync(join(CHECKOUT, part), join(latigo, part), { recursive: true })
    symlinkSync(process.env.LATIGO_TEST_EXECUTABLE!, join(latigo, 'bin/latigo'))
  }
  return folder
}
