/** The library's own transport would leave grandchildren behind, and drop what a server prints between messages. */

import { resolve } from 'node:path'
import { deserializeMessage, type JSONRPCMessage, serializeMessage, type Transport } from '@modelcontextprotocol/client'
import type { Env } from '../../core/env'
import { lineSplitter } from '../../core/lines'
import type { LocalAddress } from '../../core/mcp'
import { isBlank } from '../../core/text'
import { statPath } from '../../host/paths'
import { which } from '../../host/process'
import { type ServerProcess, startServerProcess } from '../../host/server-process'
import { MAX_MESSAGE, type Refuse, TOO_LARGE } from './limits'

interface Parts {
  cwd: string
  env: Env
  log(text: string): void
  refuse: Refuse
  /** Why the connection is over. It comes ahead of `onclose`. */
  onEnd(cause: string): void
}

function messageIn(line: string): JSONRPCMessage | undefined {
  try {
    return deserializeMessage(line)
  } catch {
    return undefined
  }
}

export function stdioTransport(address: LocalAddress, { log, refuse, onEnd, ...parts }: Parts): Transport {
  const cwd = resolve(parts.cwd, address.cwd ?? '')
  const env = { ...parts.env, CLAUDE_PROJECT_DIR: parts.cwd, ...address.env }
  let child: ServerProcess | undefined
  const lines = lineSplitter(MAX_MESSAGE)

  function onStdout(chunk: string): void {
    for (const { text, isTooLong } of lines.feed(chunk)) {
      const message = messageIn(text)
      if (isTooLong) refuse(TOO_LARGE)
      else if (message) transport.onmessage?.(message)
      else if (!isBlank(text)) log(`${text}\n`)
    }
  }

  function program(): string {
    const { command } = address
    if (!statPath(cwd)?.isDirectory()) throw new Error(`its folder ${cwd} does not exist`)
    const found = which(command.includes('/') ? resolve(cwd, command) : command, env)
    if (found) return found
    const hint = /\s/.test(command) ? '. Its arguments belong in "args"' : ''
    throw new Error(`there is no program "${command}"${command.includes('/') ? '' : ' on the PATH'}${hint}`)
  }

  // The library knows a stdio transport by `pid` and `stderr`.
  const transport: Transport & { pid: null; stderr: null } = {
    pid: null,
    stderr: null,
    async start() {
      child = startServerProcess([program(), ...address.args], { cwd, env, onStdout, onStderr: log })
      child.ended.then((how) => {
        log(lines.rest())
        onEnd(`it ${how}`)
        transport.onclose?.()
      })
    },
    send: async (message) => child?.write(serializeMessage(message)),
    close: async () => child?.stop(),
  }
  return transport
}
