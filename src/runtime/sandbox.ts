/** Decides where each command runs, and keeps the session's sandbox. With the sandbox off, nothing more is loaded. */
import type { Settings, SettingsStore } from '../config/settings'
import type { Env } from '../core/env'
import { UserError } from '../core/errors'
import type { Problem, Sandbox } from '../host/sandbox'
import type { Confinement } from '../host/shell/confined'
import { allMatch } from '../permissions/shell/judge'
import type { Sandboxing } from '../tools/bash/launch'
import type { Embedding } from './embedding'
import type { Gate } from './gate'

interface Parts {
  store: SettingsStore
  gate: Gate
  env(): Env
  narrow?: Embedding['narrowSandbox']
  warn(message: string): void
}

const setupOf = (settings: Settings) => ({
  httpProxyPort: settings.get('sandbox.network.httpProxyPort'),
  socksProxyPort: settings.get('sandbox.network.socksProxyPort'),
  isWeaker: settings.get('sandbox.enableWeakerNestedSandbox'),
})

export function isForSandbox(settings: Settings, script: string, place: { cwd: string; home: string }): boolean {
  if (!settings.get('sandbox.enabled')) return false
  const excluded = settings.list('sandbox.excludedCommands')
  return excluded.length === 0 || !allMatch(excluded, script, place)
}

const diagnosis = ({ problem, remedy }: Problem) => `The sandbox cannot start: ${problem}. ${remedy}`

export interface SessionSandbox extends Sandboxing {
  /** `unavailable` if it is turned on, and has failed to start. */
  state(): 'on' | 'off' | 'unavailable'
  /** Starts it under the settings as they stand, and says why it cannot, if so. */
  obstacle(): Promise<string | undefined>
  /** A child's commands get the limits of its own gate. */
  confinement(under?: Gate): Promise<Confinement>
  close(): void
}

export async function openSandboxing({ store, gate, env, narrow, warn }: Parts): Promise<SessionSandbox> {
  const started: Promise<Sandbox | Problem>[] = []
  let current: { key: string; starting: Promise<Sandbox | Problem>; outcome?: Sandbox | Problem } | undefined
  const keyNow = () => JSON.stringify(setupOf(store.current))
  const knownProblem = () =>
    current?.key === keyNow() && current.outcome && 'problem' in current.outcome ? current.outcome : undefined
  const mayLeave = () => store.current.get('sandbox.allowUnsandboxedCommands') ?? true

  const refusal = ({ problem }: Problem) =>
    new Error(
      `Not run: sandbox.enabled is set, and the sandbox cannot start (${problem}). ${
        mayLeave()
          ? 'To run a command outside it, set dangerouslyDisableSandbox, which needs the usual permission.'
          : 'dangerouslyDisableSandbox is turned off by sandbox.allowUnsandboxedCommands, so tell the user.'
      }`,
    )

  /** An earlier sandbox stays until the session ends, since jobs may be running in it. */
  function start(report: (problem: Problem) => void): Promise<Sandbox | Problem> {
    const hasDied = current?.outcome && 'isAlive' in current.outcome && !current.outcome.isAlive()
    if (current?.key === keyNow() && !hasDied) return current.starting
    const setup = setupOf(store.current)
    const starting = import('../host/sandbox').then(({ startSandbox }) => startSandbox(env(), setup))
    started.push(starting)
    const attempt: NonNullable<typeof current> = {
      key: keyNow(),
      starting: starting.then((outcome) => {
        attempt.outcome = outcome
        if ('problem' in outcome) report(outcome)
        return outcome
      }),
    }
    current = attempt
    return attempt.starting
  }

  const advise = (problem: Problem) =>
    warn(
      `${diagnosis(problem)} Until then commands are refused. To run them without a sandbox, set sandbox.enabled to false${mayLeave() ? ', or approve each call that sets dangerouslyDisableSandbox' : ''}.`,
    )

  if (store.current.get('sandbox.enabled'))
    await start((problem) => {
      if (!store.current.get('sandbox.failIfUnavailable')) return advise(problem)
      const { layer, file } = store.current.all('sandbox.enabled').at(-1)?.source ?? {}
      const way =
        layer === 'managed' ? `${file} requires it.` : 'To run without a sandbox, set sandbox.enabled to false.'
      throw new UserError(`${diagnosis(problem)} ${way}`)
    })

  return {
    state: () => (!store.current.get('sandbox.enabled') ? 'off' : knownProblem() ? 'unavailable' : 'on'),
    async obstacle() {
      // The user may have mended it since.
      if (knownProblem()) current = undefined
      const outcome = await start(() => {})
      return 'problem' in outcome ? diagnosis(outcome) : undefined
    },
    covers(script, cwd, asksToLeave) {
      if ((asksToLeave && mayLeave()) || !isForSandbox(store.current, script, { cwd, home: gate.policy().home }))
        return false
      // Nobody should be asked to approve what cannot run.
      const problem = knownProblem()
      if (problem) throw refusal(problem)
      return true
    },
    async confinement(under = gate) {
      const sandbox = await start(advise)
      if ('problem' in sandbox) throw refusal(sandbox)
      const { limitsOf } = await import('./sandbox-limits')
      const limits = await limitsOf(under.policy(), store.current)
      return sandbox.confinement((await narrow?.(limits)) ?? limits)
    },
    close() {
      for (const each of started) void each.then((sandbox) => 'close' in sandbox && sandbox.close())
    },
  }
}
