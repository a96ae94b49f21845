/** The unit that has systemd or launchd keep the gateway running. It holds no secret. */
import { join } from 'node:path'
import { type Env, variable } from '../core/env'
import { UserError } from '../core/errors'
import { launcherPath, userHome } from '../host/app'
import { escapeHtml } from '../host/html'
import { quote } from '../host/shell/dialects'
import { readConfig, withOwnVariables } from './configuration'
import { gatewayPath } from './database'

const LABEL = 'latigo-gateway'
const CARRIED = ['PATH', 'SHELL', 'LANG', 'LATIGO_HOME', 'CLAUDE_CONFIG_DIR']
/** After the drain, for the last letters. */
const MARGIN_SECONDS = 15

export type Manager = 'systemd' | 'launchd'

export interface Unit {
  path: string
  text: string
  /** The commands that start it. */
  start: string[]
}

interface Service {
  command: string[]
  cwd: string
  variables: [string, string][]
  stopSeconds: number
}

function systemd(env: Env, { command, cwd, variables, stopSeconds }: Service): Unit {
  const literal = (text: string) => text.replaceAll('%', '%%')
  const word = (text: string) => `"${literal(text).replace(/["\\]/g, '\\$&')}"`
  const lines = [
    ...['[Unit]', 'Description=Latigo gateway', '', '[Service]'],
    `ExecStart=${command.map((each, at) => (at > 0 ? word(each).replaceAll('$', '$$$$') : word(each))).join(' ')}`,
    `WorkingDirectory=${literal(cwd)}`,
    ...variables.map(([name, value]) => `Environment=${word(`${name}=${value}`)}`),
    // Otherwise the agents' commands would be killed while their turns drain.
    'KillMode=mixed',
    `TimeoutStopSec=${stopSeconds}`,
    ...['Restart=on-failure', 'RestartSec=5', '', '[Install]', 'WantedBy=default.target', ''],
  ]
  const folder = variable(env, 'XDG_CONFIG_HOME') ?? join(userHome(env), '.config')
  return {
    path: join(folder, `systemd/user/${LABEL}.service`),
    text: lines.join('\n'),
    start: ['systemctl --user daemon-reload', `systemctl --user enable --now ${LABEL}`, 'loginctl enable-linger'],
  }
}

function launchd(env: Env, { command, cwd, variables, stopSeconds }: Service): Unit {
  const string = (text: string) => `<string>${escapeHtml(text)}</string>`
  const dict = (pairs: string[][]) =>
    `<dict>\n${pairs.map(([key, value]) => `<key>${key}</key>${value}\n`).join('')}</dict>`
  const body = dict([
    ['Label', string(LABEL)],
    ['ProgramArguments', `<array>${command.map(string).join('')}</array>`],
    ['WorkingDirectory', string(cwd)],
    ['EnvironmentVariables', dict(variables.map(([name, value]) => [name, string(value)]))],
    ['RunAtLoad', '<true/>'],
    ['KeepAlive', dict([['SuccessfulExit', '<false/>']])],
    ['ExitTimeOut', `<integer>${stopSeconds}</integer>`],
    ['StandardErrorPath', string(gatewayPath(env, 'errors.log'))],
  ])
  const path = join(userHome(env), `Library/LaunchAgents/${LABEL}.plist`)
  return {
    path,
    text: `<?xml version="1.0" encoding="UTF-8"?>\n<plist version="1.0">\n${body}\n</plist>\n`,
    start: [`launchctl bootstrap gui/$(id -u) ${quote(path)}`],
  }
}

/** `flags` are for `latigo gateway`. */
export function unitFor(manager: Manager, { env, cwd, flags }: { env: Env; cwd: string; flags: string[] }): Unit {
  const command = [launcherPath(), 'gateway', ...flags]
  const variables = CARRIED.flatMap((name): [string, string][] => (env[name] ? [[name, env[name]]] : []))
  const broken = [...command, cwd, ...variables.flat()].find((text) => /\p{Cc}/u.test(text))
  if (broken) throw new UserError(`A unit cannot hold a line break or a control character: ${JSON.stringify(broken)}`)
  // Without the shell's own variables, as the service will start.
  const { drainSeconds } = readConfig(withOwnVariables({ ...Object.fromEntries(variables), HOME: userHome(env) }))
  return { systemd, launchd }[manager](env, {
    command,
    cwd,
    variables,
    stopSeconds: Math.ceil(drainSeconds) + MARGIN_SECONDS,
  })
}
