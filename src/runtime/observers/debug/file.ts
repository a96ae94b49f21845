/** The debug log on disk. Each line is written at once, since the last ones before a crash matter most. */
import {
  appendFileSync,
  closeSync,
  constants,
  fchmodSync,
  fstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  rmSync,
} from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import type { Env } from '../../../core/env'
import { messageOf, UserError } from '../../../core/errors'
import { formatBytes } from '../../../core/text'
import { latigoHome } from '../../../host/app'

const KEPT_LOGS = 20
const OWN_NAME = /^\d{8}T\d{6}Z-[\da-f]{8}\.log$/
// Without O_NONBLOCK, a pipe that nobody reads would hang the start.
const APPEND = constants.O_WRONLY | constants.O_CREAT | constants.O_APPEND | constants.O_NONBLOCK

interface DebugFile {
  path: string
  write(line: string): void
  close(): void
}

function newPath(env: Env): string {
  const time = new Date().toISOString().replace(/[-:]|\.\d+/g, '')
  return join(latigoHome(env), 'debug', `${time}-${crypto.randomUUID().slice(0, 8)}.log`)
}

function dropOldLogs(folder: string): void {
  const logs = readdirSync(folder).filter((name) => OWN_NAME.test(name))
  for (const name of logs.sort().slice(0, -KEPT_LOGS)) rmSync(join(folder, name), { force: true })
}

function openPrivate(path: string, isOwn: boolean): number {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    const descriptor = openSync(path, APPEND, 0o600)
    if (fstatSync(descriptor).isFile()) fchmodSync(descriptor, 0o600)
    if (isOwn) dropOldLogs(dirname(path))
    return descriptor
  } catch (error) {
    throw new UserError(`Cannot write the debug log ${path}: ${messageOf(error)}. Name another with --debug-file.`)
  }
}

/** `write` throws once the file can take no more. */
export function openDebugFile(
  file: string | undefined,
  { cwd, env }: { cwd: string; env: Env },
  cap: number,
): DebugFile {
  const path = file ? resolve(cwd, file) : newPath(env)
  let descriptor: number | undefined = openPrivate(path, !file)
  let written = 0
  return {
    path,
    write(line) {
      if (descriptor === undefined) return
      written += Buffer.byteLength(line) + 1
      if (written <= cap) return appendFileSync(descriptor, `${line}\n`)
      appendFileSync(descriptor, `The log ends here, at its limit of ${formatBytes(cap)}.\n`)
      throw new Error(`it reached ${formatBytes(cap)}. LATIGO_DEBUG_MAX_BYTES raises that limit.`)
    },
    close() {
      if (descriptor !== undefined) closeSync(descriptor)
      descriptor = undefined
    },
  }
}
