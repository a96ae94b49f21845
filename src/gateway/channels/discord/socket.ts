/** Keeps a connection to Discord's gateway, and resumes it when it drops. */
import type { REST } from '@discordjs/rest'
import {
  WebSocketShardEvents as Events,
  type ManagerShardEventsMap,
  type SessionInfo,
  WebSocketManager,
} from '@discordjs/ws'

export type Dispatch = ManagerShardEventsMap[Events.Dispatch][0]

const INTENTS = { guildMessages: 1 << 9, directMessages: 1 << 12, messageContent: 1 << 15 }
const DISALLOWED_INTENTS = 4014
/** Discord resets the token of a bot that overspends its day's logins, and other programs may draw on them too. */
const SPARE_LOGINS = 20
const CONNECT_MS = 30_000

interface Settings {
  token: string
  rest: REST
  messageContent: boolean
  handle(dispatch: Dispatch): Promise<void>
  beat(): void
  fail(error: unknown): void
}

/** Resolves to what closes it. */
export async function openSocket({ token, rest, messageContent, handle, beat, fail }: Settings): Promise<() => void> {
  // The library's own store is one for the whole process, so two accounts would resume each other's sessions.
  let session: SessionInfo | null = null
  let isClosed = false
  let isUnreachable = false
  const manager = new WebSocketManager({
    token,
    rest,
    intents: INTENTS.guildMessages | INTENTS.directMessages | (messageContent ? INTENTS.messageContent : 0),
    shardCount: 1,
    // `destroy` misses a shard that is waiting to reconnect. This is the next thing that such a shard asks for.
    retrieveSessionInfo: () => (isClosed ? new Promise(() => {}) : session),
    updateSessionInfo(_, info) {
      // After a network error the library would log in anew, and lose what was said meanwhile.
      if (info || !isUnreachable) session = info
    },
  })
  const opening = Promise.withResolvers<void>()
  let report: (error: unknown) => void = opening.reject
  function close(): void {
    isClosed = true
    void manager.destroy()
  }
  function giveUp(error: unknown): void {
    if (isClosed) return
    close()
    report(error)
  }

  let logins = (await manager.fetchGatewayInformation()).session_start_limit.remaining
  const spent = () => new Error("The bot has almost used up today's logins, so it waits for more.")
  if (logins <= SPARE_LOGINS) throw spent()
  manager.on(Events.Hello, () => {
    isUnreachable = false
    if (!session && logins-- <= SPARE_LOGINS) giveUp(spent())
  })
  manager.on(Events.SocketError, () => {
    isUnreachable = true
  })
  manager.on(Events.Closed, (code) => {
    if (code === DISALLOWED_INTENTS)
      giveUp(new Error('Turn on the Message Content intent in the developer portal, or turn off messageContent.'))
  })
  manager.on(Events.Error, giveUp)
  manager.on(Events.HeartbeatComplete, beat)
  manager.on(Events.Dispatch, (dispatch) => handle(dispatch).catch(giveUp))

  const deadline = setTimeout(() => giveUp(new Error('Its gateway did not answer.')), CONNECT_MS)
  manager.connect().then(opening.resolve, giveUp)
  await opening.promise.finally(() => clearTimeout(deadline))
  report = fail
  return close
}
