/** Latigo's end of the process that runs a script. */
import { oneLine } from '../../core/text'
import { startSidecar } from '../../host/sidecar'
import type { Order, Stretch } from './wire'

export interface Interpreter extends Disposable {
  /** One at a time. It never rejects. */
  give(order: Order): Promise<Stretch>
}

const failed = (error: string): Stretch => ({ calls: [], phases: [], logs: [], end: { error } })

/** `folder` must be Latigo's own. The signal kills the process. */
export function startInterpreter(folder: string, cpuSeconds: number, signal: AbortSignal): Interpreter {
  let answer: (stretch: Stretch) => void = () => {}
  let last: Stretch | undefined
  const sidecar = startSidecar<Order, Stretch>('./src/agents/workflow/sidecar/main.ts', {
    cwd: folder,
    env: { HOME: folder },
    onMessage: (stretch) => answer(stretch),
  })
  function end(error: string): void {
    last ??= failed(error)
    sidecar.kill()
    answer(last)
  }
  void sidecar.ended.then(({ code, signal, stderr }) =>
    end(`The script's process ended (${signal ?? code}). ${oneLine(stderr, 500)}`),
  )
  const stop = () => end('It was stopped')
  signal.addEventListener('abort', stop)

  return {
    async give(order) {
      if (last) return last
      // QuickJS cannot be interrupted within some built-in functions. The slack is for a busy machine.
      const timer = setTimeout(
        end,
        (cpuSeconds * 2 + 20) * 1000,
        `The script computed for over ${cpuSeconds} s (workflows.cpuSeconds) within one built-in function`,
      )
      const stretch = await new Promise<Stretch>((resolve) => {
        answer = resolve
        sidecar.send(order)
      })
      clearTimeout(timer)
      return stretch
    },
    [Symbol.dispose]() {
      signal.removeEventListener('abort', stop)
      sidecar.kill()
    },
  }
}
