/** One script in QuickJS, within its caps. Nothing is freed at the end, since the process is killed. */
import variant from '@jitl/quickjs-wasmfile-release-sync'
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSHandle } from 'quickjs-emscripten-core'
import { isObject } from '../../../core/content'
import { messageOf } from '../../../core/errors'
import { clip } from '../../../core/text'
import { findMeta } from '../meta'
import { LOG_LINES_KEPT, MAX_AGENTS, MEMORY_MIB, type Program, type Result, type Stretch } from '../wire'
import { furnish } from './guest'

const FILE = 'workflow.js'
const PAGES_PER_MIB = 16
const STACK_BYTES = 256 * 1024
const MAX_PHASES = 100
/** One string can be sent again and again, so the cap on memory does not bound this. */
const MAX_SENT = 50_000_000

const OUT_OF_MEMORY = `The script needs more than its ${MEMORY_MIB} MiB of memory. Keep less of each result`

/** QuickJS notes its place only at some instructions, and a tight loop may have none of them. */
const LAST_SEEN = 'At or after'

/** Every line keeps its number. */
function asFunction(script: string): string {
  const meta = findMeta(script)
  const breaks = meta && script.slice(meta.start, meta.end).replace(/[^\n]/g, '')
  const body = meta ? `${script.slice(0, meta.start)}const meta = $$.meta =${breaks}${script.slice(meta.end)}` : script
  return `(async function ($$) {'use strict';${body.replace(/^#!/, '//')}\n})`
}

function located(message: string, stack: unknown, script: string, where = 'At'): string {
  const lines = script.split('\n')
  const line = Math.min(Number(String(stack).match(/workflow\.js:(\d+)/)?.[1]), lines.length)
  return clip(message, 2000) + (line ? `\n${where} line ${line}: ${clip(lines[line - 1]?.trim() ?? '', 200)}` : '')
}

function cpuMs(): number {
  const { user, system } = process.cpuUsage()
  return (user + system) / 1000
}

export async function loadMachine({ script, ...given }: Program, cpuSeconds: number) {
  const owner = process.ppid
  // QuickJS's own limit does not cap the total.
  const wasmMemory = new WebAssembly.Memory({ initial: 16 * PAGES_PER_MIB, maximum: MEMORY_MIB * PAGES_PER_MIB })
  const runtime = (await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory }))).newRuntime()
  runtime.setMaxStackSize(STACK_BYTES)
  const vm = runtime.newContext()
  const phases = new Set<string>()
  let stretch: Stretch = { calls: [], phases: [], logs: [] }
  let [sent, calls, settled, usedMs, beganAt] = [0, 0, 0, 0, 0]
  /** A cap was passed, which no `catch` can undo. */
  let breach: { message: string; stack?: unknown; where?: string | undefined } | undefined
  let ending: QuickJSHandle | undefined

  function pass(message: string, where?: string): void {
    if (breach) return
    breach = { message, where }
    const here = vm.evalCode('new Error().stack')
    if (!here.error) breach.stack = vm.getString(here.value)
  }
  function mustStop(): boolean {
    // A loop would keep this process from hearing that Latigo has died.
    if (process.ppid !== owner) process.exit()
    if (usedMs + cpuMs() - beganAt > cpuSeconds * 1000)
      pass(
        `The script computed for over ${cpuSeconds} s (workflows.cpuSeconds). Look for a loop that does not end`,
        LAST_SEEN,
      )
    return !!breach
  }

  const tell = vm.newFunction('tell', (kindHandle, jsonHandle) => {
    if (breach) return
    const [kind, json] = [vm.getString(kindHandle), vm.getString(jsonHandle)]
    if (!json) return pass(OUT_OF_MEMORY)
    const value = JSON.parse(json)
    if (kind === 'log') {
      stretch.logs = [...stretch.logs, value].slice(-LOG_LINES_KEPT)
      return
    }
    sent += json.length
    if (sent > MAX_SENT) return pass(`The script's prompts come to over ${MAX_SENT / 1e6} million characters`)
    if (kind === 'call') {
      if (++calls > MAX_AGENTS) return pass(`A workflow can call agent() ${MAX_AGENTS} times at most`)
      stretch.calls.push(value)
    } else if (!phases.has(value)) {
      if (phases.add(value).size > MAX_PHASES) return pass(`A workflow can have ${MAX_PHASES} phases at most`)
      stretch.phases.push(value)
    }
  })
  const furnishing = vm.unwrapResult(vm.evalCode(`(${furnish})`, 'latigo'))
  const guest = vm.unwrapResult(vm.callFunction(furnishing, vm.undefined, tell, vm.newString(JSON.stringify(given))))
  runtime.setInterruptHandler(mustStop)

  const isFull = () => wasmMemory.buffer.byteLength > (MEMORY_MIB - 4) * 2 ** 20

  function failure(handle: QuickJSHandle): { error: string } {
    const thrown = breach ? undefined : vm.dump(handle)
    const { name = 'Error', message, stack } = isObject(thrown) ? thrown : ({} as Record<string, unknown>)
    // With no room left for an error, QuickJS throws null.
    if ((!thrown && isFull()) || message === 'out of memory') return { error: located(OUT_OF_MEMORY, stack, script) }
    if (typeof message !== 'string') return { error: clip(`The script threw ${JSON.stringify(thrown)}`, 2000) }
    const hint =
      name === 'SyntaxError' && !ending && /^\s*(import|export)\b/m.test(script.slice(findMeta(script)?.end))
        ? '. A script imports nothing, and exports only meta, as its first statement'
        : ''
    return { error: located(`${name}: ${message}${hint}`, stack, script) }
  }

  /** `act` returns what it threw, if anything. */
  function outcomeOf(act: () => QuickJSHandle | undefined): Stretch['end'] {
    let thrown = act()
    // In batches, since microtasks can go on for ever without any of them running long.
    while (!thrown && runtime.hasPendingJob() && !mustStop()) thrown = runtime.executePendingJobs(100).error
    if (thrown) return failure(thrown)
    const state = ending && vm.getPromiseState(ending)
    if (state?.type === 'rejected') return failure(state.error)
    // A chain of promises that runs out of memory just stops.
    if (state?.type !== 'fulfilled') return settled === calls && isFull() ? { error: OUT_OF_MEMORY } : undefined
    const json = vm.getString(state.value)
    return json ? JSON.parse(json) : { error: OUT_OF_MEMORY }
  }

  function advance(act: () => QuickJSHandle | undefined): Stretch {
    stretch = { calls: [], phases: [], logs: [] }
    beganAt = cpuMs()
    let end: Stretch['end']
    try {
      end = outcomeOf(act)
    } catch (error) {
      end = { error: error instanceof RangeError ? 'The script nests too deeply: stack overflow' : messageOf(error) }
    }
    usedMs += cpuMs() - beganAt
    if (breach) end = { error: located(breach.message, breach.stack, script, breach.where) }
    return end ? { ...stretch, calls: [], end } : stretch
  }

  return {
    start: () =>
      advance(() => {
        const compiled = vm.evalCode(asFunction(script), FILE)
        const started = compiled.error ? compiled : vm.callMethod(guest, 'start', [compiled.value])
        if (!started.error) ending = started.value
        return started.error
      }),
    settle(result: Result) {
      settled++
      return advance(
        () => vm.newString(JSON.stringify(result)).consume((json) => vm.callMethod(guest, 'settle', [json])).error,
      )
    },
  }
}
