/** Reads a repository's objects through git, in ways that run none of its filters, hooks or helpers. */
import { closeSync, readSync, writeSync } from 'node:fs'
import type { Env } from '../core/env'
import type { GitIndex } from './git-index'
import { libc } from './libc'
import { which } from './process'
import { pipeOpener } from './shell/pipe'

const TIMEOUT_MS = 10_000
const INERT = ['--no-optional-locks', '--no-replace-objects', '-c', 'core.fsmonitor=', '-c', 'protocol.allow=never']

/** Variables such as `GIT_DIR` could point git at another repository than the one whose index was read. */
const inertEnv = (env: Env): Env => ({
  ...Object.fromEntries(Object.entries(env).filter(([name]) => !/^GIT_(?!CONFIG|ATTR)/.test(name))),
  GIT_NO_LAZY_FETCH: '1',
  GIT_ALLOW_PROTOCOL: '',
  GIT_FLUSH: '0',
})

/** The tracked files whose bytes may differ from their objects', or undefined if git cannot tell. */
export function convertedFiles(root: string, index: GitIndex, env: Env): Set<string> | undefined {
  const program = which('git', env) ?? 'git'
  function git(args: string[], input = ''): string | undefined {
    const options = { cwd: root, env: inertEnv(env), stdin: Buffer.from(input), timeout: TIMEOUT_MS }
    try {
      const { success, stdout } = Bun.spawnSync([program, ...INERT, ...args], { ...options, killSignal: 'SIGKILL' })
      return success ? stdout.toString() : undefined
    } catch {
      return undefined
    }
  }

  const paths = [...index.entries.keys()]
  const autocrlf = git(['config', '--default', 'false', '--get', 'core.autocrlf'])
  const fields = git(['check-attr', '-z', '--stdin', '--all'], paths.join('\0'))?.split('\0')
  if (autocrlf === undefined || !fields) return undefined

  const converted = new Set<string>()
  const texts = new Set(autocrlf.trim() === 'false' ? [] : paths)
  for (let at = 0; at + 2 < fields.length; at += 3) {
    const [path = '', attribute = '', value] = [fields[at], fields[at + 1], fields[at + 2]]
    if (value === 'unset') continue
    if (/^(filter|ident|working-tree-encoding)$/.test(attribute)) converted.add(path)
    if (/^(text|eol|crlf)$/.test(attribute)) texts.add(path)
  }
  if (texts.size === 0) return converted

  // Converting line endings always changes the size.
  const entries = [...texts].map((path) => ({ path, at: index.entries.get(path) ?? 0 }))
  const names = entries.map(({ at }) => `${index.objectAt(at)}\n`).join('')
  const sizes = git(['cat-file', '--buffer', '--batch-check=%(objectsize)'], names)?.split('\n')
  for (const [line, { path, at }] of entries.entries())
    if (Number(sizes?.[line]) !== index.sizeAt(at)) converted.add(path)
  return converted
}

function startReader(program: string, root: string, env: Env) {
  const openPipe = pipeOpener()
  const [requests, replies] = [openPipe(), openPipe()]
  // It ends by itself when its input closes, however Latigo died.
  const child = Bun.spawn([program, ...INERT, 'cat-file', '--batch'], {
    cwd: root,
    env: inertEnv(env),
    stdio: [requests.read, replies.write, 'ignore'],
    detached: true,
  })
  child.unref()
  for (const fd of [requests.read, replies.write]) closeSync(fd)
  const { poll } = libc({ poll: { args: ['ptr', 'u32', 'i32'], returns: 'i32' } })

  function receive(length: number): Buffer {
    const bytes = Buffer.alloc(length)
    for (let filled = 0; filled < length; ) {
      const ready = poll(new Int32Array([replies.read, 1]), 1, TIMEOUT_MS)
      if (ready < 0) continue // A signal came.
      const count = ready && readSync(replies.read, bytes, filled, length - filled, null)
      if (count === 0) throw new Error('git did not answer.')
      filled += count
    }
    return bytes
  }

  return {
    read(object: string): Buffer | undefined {
      writeSync(requests.write, `${object}\n`)
      // No header is shorter than this.
      let header = receive(object.length + 8).toString()
      while (!header.endsWith('\n')) header += receive(1).toString()
      const size = / (\d+)\n$/.exec(header)?.[1]
      return size ? receive(Number(size) + 1).subarray(0, -1) : undefined
    },
    close() {
      for (const fd of [requests.write, replies.read]) closeSync(fd)
      child.kill('SIGKILL')
    },
  }
}

/** One process, started when it is first needed, serves the whole session. */
export function openObjects(root: string, env: Env): { read(object: string): Buffer | undefined; close(): void } {
  let reader: ReturnType<typeof startReader> | undefined
  let failures = 0
  function close(): void {
    reader?.close()
    reader = undefined
  }
  return {
    close,
    read(object) {
      try {
        if (failures >= 3) return undefined
        reader ??= startReader(which('git', env) ?? 'git', root, env)
        return reader.read(object)
      } catch {
        failures++
        close()
        return undefined
      }
    },
  }
}
