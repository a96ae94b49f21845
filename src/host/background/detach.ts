/** Starts Latigo again, in a process that outlives this one, and hears how its start went. */

import { writeSync } from 'node:fs'
import type { Env } from '../../core/env'
import { linesIn } from '../../core/lines'

const ROLE = 'LATIGO_DETACHED'

interface Detached<News> {
  /** Ends when the process does. */
  news: AsyncIterable<News>
  ending(): Promise<string>
  kill(): void
}

/** `input` goes by a pipe and the keys by the environment, so neither touches the disk. */
export function startDetached<News>(args: string[], env: Env, input: unknown): Detached<News> {
  const isCompiled = Bun.main.startsWith('/$bunfs/')
  const child = Bun.spawn([process.execPath, ...(isCompiled ? [] : [...process.execArgv, Bun.main]), ...args], {
    env: { ...env, [ROLE]: `${process.pid}` },
    stdio: ['pipe', 'pipe', 'ignore'],
    detached: true,
  })
  async function hand(): Promise<void> {
    await child.stdin.write(JSON.stringify(input))
    await child.stdin.end()
  }
  // If it has ended, `ending` says how.
  hand().catch(() => {})

  async function* news(): AsyncGenerator<News> {
    for await (const { text } of linesIn(child.stdout, Number.POSITIVE_INFINITY))
      if (text.startsWith('{')) yield JSON.parse(text)
  }
  return {
    news: news(),
    ending: () => child.exited.then((code) => `${child.signalCode ?? `exit code ${code}`}`),
    kill: () => child.kill(),
  }
}

/** In a process that `startDetached` made, its input and the way to answer. Undefined in any other. */
export async function detachedRole<Input, News>(): Promise<{ input: Input; tell(news: News): void } | undefined> {
  const isDetached = process.env[ROLE] === `${process.ppid}`
  delete process.env[ROLE]
  if (!isDetached) return undefined
  return {
    input: await Bun.stdin.json(),
    tell(news) {
      try {
        writeSync(1, `${JSON.stringify(news)}\n`)
      } catch {
        // The launcher has gone, and the run is no worse for it.
      }
    },
  }
}
