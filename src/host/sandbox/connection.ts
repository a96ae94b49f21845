/** Starts a keeper, and talks to it. It, its bridges and its folder go when Latigo does, however that happens. */
import { existsSync, mkdirSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import type { Env } from '../../core/env'
import { dependencyFile } from '../app'
import { pipeOpener } from '../shell/pipe'
import { makeScratch, startMarking } from '../shell/watchdog'
import type { Reply, Request } from './keeper'

const PASSED_ON = /^(PATH|JAVA_TOOL_OPTIONS|(HTTPS?|NO)_PROXY)$/i

export interface Keeper {
  /** The keeper's own folder, and the one that commands get for temporary files. */
  home: string
  temp: string
  ask(request: Request): Promise<string[]>
  isAlive(): boolean
  close(): Promise<unknown>
}

export function startKeeper(env: Env): Keeper {
  const program = dependencyFile('./src/host/sandbox/keeper.ts')
  // Short names, since the path of a socket has about a hundred bytes.
  const folder = realpathSync(makeScratch())
  const [home, temp] = [join(folder, 'k'), join(folder, 'tmp')]
  const watchdog = startMarking(pipeOpener(), folder)
  for (const each of [home, temp]) mkdirSync(each)

  const waiting = new Map<number, PromiseWithResolvers<string[]>>()
  const child = Bun.spawn([process.execPath, '--no-install', program], {
    // Away from the project, whose bunfig.toml Bun would obey, and which the library would fill with placeholders.
    cwd: home,
    env: {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => PASSED_ON.test(name))),
      // The library makes parts of the home folder writable.
      HOME: home,
      TMPDIR: home,
      CLAUDE_CODE_TMPDIR: temp,
      BUN_BE_BUN: '1',
      BUN_RUNTIME_TRANSPILER_CACHE_PATH: '0',
      ...watchdog.mark,
    },
    stdio: ['ignore', 'ignore', 'ignore'],
    detached: true,
    ipc(reply: Reply) {
      if ('error' in reply) waiting.get(reply.id)?.reject(new Error(reply.error))
      else waiting.get(reply.id)?.resolve(reply.lines)
      waiting.delete(reply.id)
    },
  })
  const isRunning = () => child.exitCode === null && !child.signalCode
  const ended = () => new Error(`its helper process ended (${child.signalCode ?? `exit code ${child.exitCode}`})`)
  void child.exited.then(() => {
    for (const { reject } of waiting.values()) reject(ended())
  })

  let asked = 0
  return {
    home,
    temp,
    async ask(request) {
      if (!isRunning()) throw ended()
      const reply = Promise.withResolvers<string[]>()
      child.send({ ...request, id: ++asked })
      waiting.set(asked, reply)
      return reply.promise
    },
    // A command may empty the temporary folder, and so may the system.
    isAlive: () => isRunning() && existsSync(home) && existsSync(temp),
    close: watchdog.release,
  }
}
