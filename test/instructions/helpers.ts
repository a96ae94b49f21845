import { mkdirSync, symlinkSync } from 'node:fs'
import { dirname } from 'node:path'
import { call, scenario } from '../support/scenario'

type Scenario = Awaited<ReturnType<typeof scenario>>

/** Names are relative to the repository, so the home folder is `../home`. */
export const project = (files, script = [{ text: 'ok' }]) => scenario({ files: { '.git/keep': '', ...files }, script })

export const reads = (...paths: string[]) => ({ calls: paths.map((file_path) => call('Read', { file_path })) })

/** The fixtures' texts are words such as `R_USER`, so that their order and number can be compared at once. */
export const marksIn = (text = '') => [...text.matchAll(/\bR_([A-Z0-9]+)/g)].map((match) => match[1])

export function link(s: Scenario, name: string, target: string) {
  mkdirSync(dirname(s.path(name)), { recursive: true })
  symlinkSync(s.path(target), s.path(name))
}

export async function opening(s: Scenario, args: string[] = [], options = {}, prompt = 'go') {
  const run = await s.run(['-p', prompt, ...args], options)
  if (run.code !== 0) throw new Error(`Exit ${run.code}: ${run.stderr}`)
  const text = s.requests.at(-1)?.text ?? ''
  return { text, marks: marksIn(text), stderr: run.stderr }
}
