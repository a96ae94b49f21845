/** A running sandbox, which has shown that it works by running a command. */

import { existsSync } from 'node:fs'
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime'
import type { Env } from '../../core/env'
import { messageOf } from '../../core/errors'
import { once } from '../../core/memoize'
import { isInside } from '../../core/text'
import { dependencyFile, ripgrepPath } from '../app'
import { run, which } from '../process'
import type { Confinement } from '../shell/confined'
import { quote } from '../shell/dialects'
import { type Keeper, startKeeper } from './connection'
import { type Limits, NO_ACCESS, type Setup } from './limits'
import { describeRefusals } from './refusals'

export interface Sandbox {
  confinement(limits: Limits): Confinement
  isAlive(): boolean
  close(): Promise<unknown>
}

export interface Problem {
  problem: string
  remedy: string
}

const PROGRAMS = process.platform === 'linux' ? { bwrap: 'bubblewrap', socat: 'socat' } : {}
/** The library makes these writable, and every user of the machine shares them. */
const SHARED_TEMP = ['/tmp/claude', '/private/tmp/claude']
const LOOPBACK = ['localhost', '127.0.0.1', '::1']

/** Bundled or not, the library is told where everything is, and searches nowhere. */
function programPaths(env: Env): Partial<SandboxRuntimeConfig> {
  const vendored = (path: string) => dependencyFile(`@anthropic-ai/sandbox-runtime/vendor/${path}`)
  return {
    javaAgentJarPath: vendored('java-proxy-agent/srt-proxy-agent.jar'),
    ...(process.platform === 'linux' && {
      bwrapPath: which('bwrap', env),
      socatPath: which('socat', env),
      seccomp: { applyPath: vendored(`seccomp/${process.arch}/apply-seccomp`) },
      ripgrep: { command: ripgrepPath() },
    }),
  }
}

/** Loopback leads to the command's own servers, unless it is allowed by name: then it leads to the machine's. */
function directHosts({ allowedDomains }: Limits['network']): string {
  const named = allowedDomains.map((entry) => URL.parse(`http://${entry}`)?.hostname.replace(/[[\]]/g, ''))
  return LOOPBACK.filter((host) => !named.includes(host)).join(',')
}

function confine(keeper: Keeper, programs: Partial<SandboxRuntimeConfig>, setup: Setup, limits: Limits): Confinement {
  const { isWeaker, ...ports } = setup
  const literal = (paths: string[]) => paths.map((path) => ({ path, literal: true as const }))
  const writable = [...limits.writable, keeper.temp]
  const shared = SHARED_TEMP.filter(
    (folder) => existsSync(folder) && !writable.some((each) => isInside(folder, each) || isInside(each, folder)),
  )
  return {
    temp: keeper.temp,
    async wrap(script, { cwd, ownFolder }) {
      const commandId = crypto.randomUUID()
      const readOnly = [...limits.readOnly, ...shared, keeper.home, ownFolder]
      const direct = quote(directHosts(limits.network))
      const [line = ''] = await keeper.ask({
        kind: 'wrap',
        commandId,
        script: `export NO_PROXY=${direct} no_proxy=${direct}; ${script}`,
        config: {
          ...programs,
          enableWeakerNestedSandbox: isWeaker,
          network: { ...limits.network, ...ports },
          filesystem: {
            allowWrite: literal(writable),
            denyWrite: literal(readOnly),
            denyRead: literal(limits.hidden),
            allowRead: literal([...limits.shown, keeper.home, ownFolder]),
          },
        },
      })
      // A keeper that has ended has nothing left to release.
      const release = once(() => keeper.ask({ kind: 'release', commandId }).catch(() => []))
      return {
        argv: ['/bin/sh', '-c', `exec ${line}`],
        release,
        explain: async (output) => describeRefusals({ ...limits, writable, readOnly }, await release(), output, cwd),
      }
    },
  }
}

async function tryOut(sandbox: Sandbox, env: Env, ownFolder: string): Promise<void> {
  const wrapped = await sandbox.confinement(NO_ACCESS).wrap('echo started', { cwd: '/', ownFolder })
  const { stdout, stderr } = await run(wrapped.argv, { cwd: '/', env, timeoutMs: 20_000, maxBytes: 10_000 })
  await wrapped.release()
  if (stdout.trim() !== 'started') throw new Error(stderr.trim().split('\n')[0] || 'a trial command did not run')
}

function remedyFor(problem: string): string {
  if (/mount.*proc/i.test(problem))
    return 'In an unprivileged container, set sandbox.enableWeakerNestedSandbox, which lets commands see its processes.'
  if (/namespace|uid.map|RTM_NEW|not permitted|permission denied/i.test(problem))
    return 'Allow unprivileged user namespaces: see the sysctls kernel.apparmor_restrict_unprivileged_userns (0), kernel.unprivileged_userns_clone (1) and user.max_user_namespaces, or the seccomp profile of the container.'
  return 'Check that the temporary folder is writable and has a short path, and that the installation of Latigo is whole.'
}

export async function startSandbox(env: Env, setup: Setup): Promise<Sandbox | Problem> {
  const missing = Object.entries(PROGRAMS).filter(([program]) => !which(program, env))
  if (missing.length > 0)
    return {
      problem: `${missing.map(([program]) => program).join(' and ')} ${missing.length > 1 ? 'are' : 'is'} not on the PATH`,
      remedy: `Install what is missing, on Debian or Ubuntu with: apt-get install ${missing.map(([, name]) => name).join(' ')}.`,
    }
  let sandbox: Sandbox | undefined
  try {
    const [programs, keeper] = [programPaths(env), startKeeper(env)]
    const confinement = (limits: Limits) => confine(keeper, programs, setup, limits)
    sandbox = { confinement, isAlive: keeper.isAlive, close: keeper.close }
    await tryOut(sandbox, env, keeper.home)
    return sandbox
  } catch (error) {
    await sandbox?.close()
    const problem = messageOf(error).replace(/\.$/, '')
    return { problem, remedy: remedyFor(problem) }
  }
}
