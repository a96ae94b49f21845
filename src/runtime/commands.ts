/** A session's shell tools, with the environment that their commands get. */
import { join } from 'node:path'
import type { SettingsStore } from '../config/settings'
import { shellVariables } from '../config/variables'
import type { Notice } from '../core/entry'
import { type Emit, type JobInfo, warning } from '../core/event'
import { quote } from '../host/shell/dialects'
import type { SessionPlace } from '../session/place'
import { type ShellOptions, type ShellTools, shellTools } from '../tools/bash'
import { settingsEnv, variablesOf } from './environment'
import type { Gate } from './gate'
import type { SessionOptions } from './options'
import { openSandboxing, type SessionSandbox } from './sandbox'
import type { Secrets } from './secrets'
import { commandEnv, lazyShell, WITHHELD, without } from './shell'

interface Parts {
  options: SessionOptions
  store: SettingsStore
  gate: Gate
  place: SessionPlace
  secrets: Secrets
  emit: Emit
  notify(notice: Notice): void
  /** Shell code that hooks have left for every later command. */
  preamble?(): string
}

export interface AgentCommands extends ShellTools {
  /** For the harness's own commands. */
  shell: ShellOptions
}

export interface Commands extends AgentCommands {
  sandbox: SessionSandbox
  shellPath: string | undefined
  /** The same shell and sandbox, with jobs of its own. */
  forChild(child: Pick<Parts, 'gate' | 'emit' | 'notify'>): AgentCommands
  /** Ends every process, and returns the jobs that were still running. */
  close(): JobInfo[]
}

export async function openCommands({
  options,
  store,
  gate,
  place,
  secrets,
  emit,
  notify,
  preamble,
}: Parts): Promise<Commands> {
  const env = () => secrets.childEnv(commandEnv(without(options.env, WITHHELD), place.id))
  const { commandVariables: fixed, narrowSandbox: narrow } = options
  const shell = lazyShell(fixed ? () => commandEnv(fixed, place.id) : env, emit, options.pack)
  const sandbox = await openSandboxing({ store, gate, env, narrow, warn: (message) => emit(warning(message)) })
  const shellOptions: ShellOptions = {
    ...shellVariables(variablesOf(options.env, store.current)),
    async shell() {
      const opened = await shell.open()
      const code = preamble?.()
      // On the command's first line, so that the line numbers in its errors mostly hold.
      return code
        ? {
            ...opened,
            start: (script, ...rest) => opened.start(`eval ${quote(code)} >/dev/null 2>&1; ${script}`, ...rest),
          }
        : opened
    },
    sandbox,
    outputFolder: join(place.folder, 'output'),
    // The shell may have been opened before a switch of provider, or a change to what is passed on.
    variables: () =>
      fixed
        ? {}
        : secrets.childEnv({ ...secrets.passedOn(options.env), ...without(settingsEnv(store.current), WITHHELD) }),
    mask: secrets.mask,
    autoBackgroundSeconds: () => store.current.get('autoBackgroundSeconds') ?? options.backgroundSeconds,
    watchChecks: async (script) =>
      (await import('../permissions/shell/checks')).watchChecks(script, {
        patterns: store.current.list('checks'),
        isZsh: !!shell.path?.endsWith('zsh'),
      }),
    emit,
    notify,
  }
  const tools = shellTools(shellOptions)
  return {
    ...tools,
    sandbox,
    shell: shellOptions,
    shellPath: shell.path,
    forChild({ gate: own, ...ports }) {
      const options = {
        ...shellOptions,
        ...ports,
        sandbox: { ...sandbox, confinement: () => sandbox.confinement(own) },
      }
      return { ...shellTools(options), shell: options }
    },
    close() {
      shell.close()
      sandbox.close()
      return tools.jobs.abandon()
    },
  }
}
