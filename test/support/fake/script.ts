import type { ModelRequest, ScriptStep, Step } from './types'

/** The steps that have yet to answer a request. */
export function stepQueue(initial: ScriptStep[]) {
  let waiting = [...initial]
  let repeating: ScriptStep | undefined
  const required = () => waiting.filter((step) => !step.optional && !('repeat' in step && step.repeat))

  return {
    unused: required,

    /** Leftover `repeat` and `optional` steps belong to the run before, and would hide the new ones. */
    append(steps: ScriptStep[]) {
      waiting = [...required(), ...steps]
      repeating = undefined
    },

    async take(request: ModelRequest): Promise<Step | undefined> {
      const next = repeating ?? waiting.shift()
      const step = typeof next === 'function' ? await next(request) : next
      if (step?.repeat) repeating = next
      return step
    },
  }
}
