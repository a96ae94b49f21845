/** The owner's script, which decides whether a heartbeat wakes the model. */

import { formatBytes, oneLine } from '../../core/text'
import { run } from '../../host/process'
import { gatewayPath } from '../database'
import { workspaceOf } from '../outfit'
import type { Gateway } from '../ports'
import { envWithoutSecrets } from '../secrets'

const SCRIPT = { timeoutMs: 60_000, maxBytes: 20_000, isTethered: true }

/** What it printed. It runs in the gateway's folder, since no agent can change a file there. */
export async function askScript(gateway: Gateway, agent: string, script: string, signal: AbortSignal): Promise<string> {
  const env = { ...envWithoutSecrets(gateway), LATIGO_WORKSPACE: workspaceOf(gateway, agent) }
  const { code, stdout, stderr } = await run(['/bin/sh', '-c', script], {
    ...SCRIPT,
    cwd: gatewayPath(env),
    env,
    signal,
  })
  // A silent 1 is how grep and test say no.
  if (code === 0 || (code === 1 && !stdout && !stderr)) return stdout.trim()
  const limits = `It may take ${SCRIPT.timeoutMs / 1000} s, and print ${formatBytes(SCRIPT.maxBytes)}.`
  throw new Error(code === null ? `It was stopped. ${limits}` : `Exit code ${code}. ${oneLine(stderr, 300)}`)
}
