import { spawnSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { call, type Scenario, scenario, until } from '../support/scenario'
import { afterThisTest } from '../support/setup'
import { openTerminal } from '../support/terminal'

export const TOUCH = { calls: [call('Bash', { command: 'touch made' })] }

/** Whatever runs with the scenario's scratch home, however far it has detached. */
function processesOf({ home }: Scenario): number[] {
  if (process.platform !== 'linux')
    return `${spawnSync('ps', ['-axEww', '-o', 'pid=', '-o', 'command=']).stdout}`
      .split('\n')
      .flatMap((line) => (`${line} `.includes(` HOME=${home} `) ? Number.parseInt(line, 10) : []))
  return readdirSync('/proc').flatMap((name) => {
    try {
      const variables = /^\d+$/.test(name) ? readFileSync(`/proc/${name}/environ`, 'utf8').split('\0') : []
      return variables.includes(`HOME=${home}`) ? Number(name) : []
    } catch {
      return []
    }
  })
}

export async function world(options?: Parameters<typeof scenario>[0]) {
  const s = await scenario(options)
  afterThisTest(async () => {
    await until(() => {
      const left = processesOf(s)
      for (const pid of left) spawnSync('/bin/sh', ['-c', `kill -KILL ${pid}`])
      return left.length === 0
    })
  })
  const latigo = (...args: string[]) => s.run(args, { model: false })
  const runs = async (): Promise<any[]> => (await latigo('agents', '--json')).json
  return {
    s,
    latigo,
    runs,
    async launch(...args: string[]) {
      const { code, stdout, stderr } = await s.run(['--bg', ...args])
      if (code !== 0) throw new Error(`--bg ended with ${code}: ${stderr}`)
      return stdout.trim()
    },
    reach: (id: string, state: string) =>
      until(async () => (await runs()).find((run) => run.id === id && run.state === state), 20_000),
    attach: (...args: string[]) => openTerminal(s, ['attach', ...args], { model: false }),
    isQuiet: () => until(() => processesOf(s).length === 0),
  }
}
