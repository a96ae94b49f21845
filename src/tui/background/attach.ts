/** The terminal's end of `latigo attach`. */
import type { Env } from '../../core/env'
import { dial } from '../../host/background/channel'
import { relay } from '../../host/background/remote-tty'
import type { Run } from '../../host/background/runs'
import { wantsPlain } from '../display'
import { terminalVariables } from './variables'

/** False if the connection broke. Rejects if there was none. */
export const attach = async ({ socket, token }: Run, env: Env, isPlain: boolean): Promise<boolean> =>
  relay(await dial(socket), {
    token,
    variables: terminalVariables(env),
    isPlain: isPlain || wantsPlain(env),
  })
