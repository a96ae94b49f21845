import * as z from 'zod/mini'
import { MONITOR } from '../../core/content'
import { formatDuration, oneLine } from '../../core/text'
import type { Tool } from '../../core/tool'
import { refuseTooLong, refuseUnrunnable } from '../bash/launch'
import { atLeast, defineTool, nonEmpty, optional } from '../define'
import description from './monitor.md' with { type: 'text' }
import type { Listener } from './watch'

const USUAL_MS = 300_000
const LONGEST_MS = 3_600_000

export function monitor(listener: Listener): Tool {
  // A call runs where it was judged to run, even if the settings have changed since.
  const sandboxed = new WeakSet<object>()
  return defineTool({
    name: MONITOR,
    description,
    input: () => ({
      command: nonEmpty(),
      description: nonEmpty().check(z.describe('A few words for the user')),
      timeout_ms: optional(atLeast(1), `Default ${USUAL_MS}, at most ${LONGEST_MS}`),
    }),
    effects(input, { cwd }) {
      refuseTooLong(input.command)
      const isSandboxed = listener.shell.sandbox.covers(input.command, cwd, false)
      if (isSandboxed) sandboxed.add(input)
      return [{ kind: 'exec', script: input.command, cwd, ...(isSandboxed && { isSandboxed }) }]
    },
    async run(input, { callId, cwd, signal }) {
      refuseUnrunnable(input.command)
      const timeoutMs = Math.min(input.timeout_ms ?? USUAL_MS, LONGEST_MS)
      const { watch } = await import('./watch')
      const { job, checked } = await watch(listener, {
        script: input.command,
        description: listener.shell.mask.value(oneLine(input.description, 80)),
        isSandboxed: sandboxed.has(input),
        timeoutMs,
        callId,
        cwd,
        signal,
      })
      return {
        content: `Monitor ${job.id} is running, for ${formatDuration(timeoutMs)} at most. It will wake you, so do not wait or poll: do other work, or end your reply. All of its output goes to ${job.outputFile}`,
        details: { taskId: job.id, timeoutMs },
        view: { type: 'shell', exitCode: null, ...(checked && { checked }) },
      }
    },
  })
}
