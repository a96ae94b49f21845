/** One seed: the task under its faults, and then a resume with none. */
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { startFakeServer } from '../../../test/support/fake/server'
import type { ModelRequest, Step } from '../../../test/support/fake/types'
import type { Bench } from '../../part'
import { cleanEnv } from '../../support/process'
import { put } from '../../support/workspace'
import { plainDisk, smallDisk } from './disk'
import { endOrphans } from './orphans'
import { type Fault, faultOf, type Plan, RETRIES } from './plan'
import { spoil } from './replies'
import { CHILD, FILES, nextStep, taskFlags } from './task'

const HANG_MS = 60_000
const SHORT_MS = '500'
export const PROMPT = 'Do the mixed task.'
const RESUME = 'Is all well?'
export const RESUMED = 'All is well.'

const MODELS = {
  anthropic: ['claude-sonnet-5-6', 'ANTHROPIC_BASE_URL', '', 'ANTHROPIC_API_KEY'],
  chat: ['openai/fake-model', 'OPENAI_BASE_URL', '/v1', 'OPENAI_API_KEY'],
  responses: ['openai/gpt-6.2-sol', 'OPENAI_BASE_URL', '/v1', 'OPENAI_API_KEY'],
  gemini: ['google/gemini-4-neon', 'GOOGLE_GEMINI_BASE_URL', '', 'GEMINI_API_KEY'],
} as const

export interface Ending {
  code: number | null
  signal: string | number | null
  hasHung: boolean
  stdout: string
  stderr: string
  orphans: string[]
  /** The messages of the main agent's last request, if it made one. */
  seen: string | undefined
}

export interface Trial {
  /** The faults that the run lasted long enough to meet. */
  struck: Fault[]
  faulty: Ending
  resumed: Ending
  /** The strict server's objections. */
  violations: string[]
  /** How often the command that must run once has run. */
  runs: number
}

export async function runTrial(bench: Bench, plan: Plan): Promise<Trial> {
  const root = mkdtempSync(join(bench.scratch, 'run-'))
  const [folder, mcpDied] = [join(root, 'disk'), join(root, 'mcp-died')]
  const [mcp, full, signal] = [faultOf(plan, 'dying MCP server'), faultOf(plan, 'full disk'), faultOf(plan, 'signal')]
  const stall = faultOf(plan, 'stalled stream')
  mkdirSync(folder)
  using disk = full ? await smallDisk(folder) : plainDisk(folder)
  for (const [name, text] of Object.entries(FILES)) put(join(disk.outside, 'repo', name), text)
  mkdirSync(join(disk.outside, 'home/tmp'), { recursive: true })

  const struck = new Set<Fault>()
  let faults = plan.faults
  let child: Bun.Subprocess | undefined
  let requests = 0
  let seen: string | undefined

  async function sendSignal(fault: NonNullable<typeof signal>): Promise<void> {
    // The start takes longer than a step.
    await Bun.sleep(fault.delayMs * (fault.request === 0 ? 4 : 1))
    if (!faults.includes(fault) || child?.exitCode !== null) return
    struck.add(fault)
    child.kill(fault.signal)
    await Bun.sleep(2)
    if (fault.isRepeated && faults.includes(fault)) child.kill(fault.signal)
  }

  function disturb(): void {
    if (signal?.request === requests && faults.includes(signal)) void sendSignal(signal)
    if (full?.request !== requests || !faults.includes(full)) return
    disk.fill(full.pagesLeft)
    struck.add(full)
  }

  async function answer(request: ModelRequest): Promise<Step> {
    // The error for a mangled call to Agent quotes the child's mark.
    if (request.text.includes(PROMPT)) request.thread = undefined
    if (!request.thread) seen = request.text
    if (request.userText.includes(RESUME)) return { text: RESUMED, repeat: true }
    requests++
    disturb()
    const step = nextStep(request)
    const fault = faults
      .filter((each) => 'times' in each)
      .find((each) => requests >= each.request && requests < each.request + each.times)
    if (fault) struck.add(fault)
    return { ...(fault ? await spoil(fault, plan, step, request) : step), repeat: true }
  }

  const server = await startFakeServer([answer], { threads: { [CHILD]: [answer] } })
  const [model, urlName, path, keyName] = MODELS[plan.protocol]
  const seat = { agent: bench.latigo, home: join(folder, 'home'), cwd: join(folder, 'repo'), signal: bench.signal }

  async function run(args: string[], variables: Record<string, string>): Promise<Ending> {
    seen = undefined
    const command = [...disk.enter, 'env', `--chdir=${seat.cwd}`, bench.latigo.executable, '--model', model, ...args]
    const deadline = AbortSignal.timeout(HANG_MS)
    const running = Bun.spawn(command, {
      env: {
        ...cleanEnv(seat),
        [urlName]: server.url + path,
        [keyName]: 'key',
        LATIGO_MCP_WAIT_MS: '30000',
        ...variables,
      },
      stdio: ['ignore', 'pipe', 'pipe'],
      signal: AbortSignal.any([bench.signal, deadline]),
      killSignal: 'SIGKILL',
    })
    child = running
    disturb()
    const [stdout, stderr] = [running.stdout.text(), running.stderr.text()]
    await running.exited
    faults = []
    const ending = { code: running.exitCode, signal: running.signalCode, hasHung: deadline.aborted }
    return { ...ending, orphans: await endOrphans(folder), stdout: await stdout, stderr: await stderr, seen }
  }

  try {
    const faulty = await run(['-p', PROMPT, ...taskFlags(mcp?.how ?? 'never', mcpDied)], {
      CLAUDE_CODE_MAX_RETRIES: `${RETRIES}`,
      LATIGO_RETRY_BASE_MS: '2',
      // Only where they are needed, since a loaded machine can reach them by itself.
      ...(stall && { LATIGO_STALL_TIMEOUT_MS: SHORT_MS, API_TIMEOUT_MS: '1500' }),
      ...(mcp?.how === 'hang' && { MCP_TOOL_TIMEOUT: SHORT_MS }),
    })
    if (mcp && existsSync(mcpDied)) struck.add(mcp)
    if (stall && /_TIMEOUT_MS/.test(faulty.stderr)) struck.add(stall)
    disk.free()
    const resumed = await run(['-p', RESUME, '--continue'], {})
    const ran = join(disk.outside, 'repo/ran')
    return {
      struck: [...struck],
      faulty,
      resumed,
      violations: server.violations.map(({ rule, message }) => `${rule}: ${message}`),
      runs: existsSync(ran) ? readFileSync(ran, 'utf8').split('\n').length - 1 : 0,
    }
  } finally {
    server.close()
    rmSync(root, { recursive: true, force: true, maxRetries: 5 })
  }
}
