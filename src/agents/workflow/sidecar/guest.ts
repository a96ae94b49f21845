/** What a script finds around it. This function is sent into QuickJS as source, so it can use nothing outside itself. */
import type { Program, Result } from '../wire'

type Stage = (previous: unknown, item: unknown, index: number) => unknown

export function furnish(tell: (kind: string, json: string) => void, programJson: string) {
  const { stringify, parse } = JSON
  const { args, seed, now }: Omit<Program, 'script'> = parse(programJson)
  const waiting = new Map<number, (result: Result) => void>()
  let [calls, state] = [0, seed]
  let current: string | undefined

  const words = (value: unknown) => (typeof value === 'string' ? value : (stringify(value) ?? String(value)))
  const log = (...values: unknown[]) => tell('log', stringify(values.map(words).join(' ').slice(0, 500)))
  const announce = (name: unknown) => tell('phase', stringify(String(name)))

  function agent(prompt: unknown, options: unknown = {}): Promise<unknown> {
    // Made now, while the script's line is on the stack.
    const failure = new Error()
    const id = calls++
    tell('call', stringify({ id, prompt, options, phase: current }))
    return new Promise((resolve, reject) =>
      waiting.set(id, (result) =>
        'error' in result ? reject(Object.assign(failure, { message: result.error })) : resolve(result.value),
      ),
    )
  }

  function parallel(tasks: unknown): Promise<unknown[]> {
    if (!Array.isArray(tasks)) throw new TypeError('parallel() takes an array of functions or promises')
    return Promise.all(tasks.map((task) => (typeof task === 'function' ? task() : task)))
  }

  function pipeline(items: unknown, ...stages: Stage[]): Promise<unknown[]> {
    if (!Array.isArray(items) || stages.some((stage) => typeof stage !== 'function'))
      throw new TypeError('pipeline() takes an array, and then a function for each stage')
    return Promise.all(
      items.map(async (item, index) => {
        let value = item
        for (const stage of stages) {
          value = await stage(value, item, index)
          if (value === null) break
        }
        return value
      }),
    )
  }

  function phase(name: unknown): void {
    current = String(name)
    announce(name)
  }

  // A resumed script must ask for what it asked before, so chance and the clock are fixed for the run.
  Math.random = () => {
    state = (state * 48271) % 2147483647
    return state / 2147483647
  }
  Date.now = () => now
  const FixedDate = new Proxy(Date, {
    construct: (Real, given, target) => Reflect.construct(Real, given.length > 0 ? given : [now], target),
    apply: (Real) => new Real(now).toString(),
  })
  const console = { log, info: log, warn: log, error: log }
  Object.assign(globalThis, { args, agent, parallel, pipeline, phase, log, console, Date: FixedDate })

  return {
    async start(script: (declared: object) => Promise<unknown>): Promise<string> {
      const value = await script({
        set meta(meta: { phases?: { title?: string; name?: string }[] } | undefined) {
          for (const each of meta?.phases ?? []) announce(each.title ?? each.name ?? each)
        },
      })
      return stringify({ value })
    },
    settle(json: string): void {
      const result: Result = parse(json)
      waiting.get(result.id)?.(result)
      waiting.delete(result.id)
    },
  }
}
