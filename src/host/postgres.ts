/** Connections to PostgreSQL, on which no call waits for ever and no failure shows the password. */
import { setTimeout as sleep } from 'node:timers/promises'
import pg from 'pg'
import { codeOf, messageOf, UserError } from '../core/errors'

// biome-ignore lint/suspicious/noExplicitAny: the caller knows its own statement's rows
export type Execute = (text: string, values?: unknown[]) => Promise<pg.QueryResult<any>>

export interface Postgres {
  /** As an error's subject. */
  title: string
  /** A text with several statements gives a list of results. */
  execute: Execute
  /** `work` begins a transaction, which is committed after it, and rolled back if it throws. */
  transact<Result>(work: (execute: Execute) => Promise<Result>): Promise<Result>
  close(): Promise<void>
}

const CONNECT_MS = 8000
const QUERY_MS = 30_000
const CLOSE_MS = 2000

function placeOf(url: string, variable: string): string {
  const parsed = URL.parse(url)
  // An @ further on means that part of a password was taken for the host or the path.
  if (!parsed || !/^postgres(ql)?:$/.test(parsed.protocol) || /@/.test(parsed.pathname + parsed.search + parsed.hash))
    throw new UserError(
      `${variable} must look like postgres://USER:PASSWORD@HOST:PORT/DATABASE, with any of / ? # @ in the password percent-encoded.`,
    )
  return parsed.host + parsed.pathname
}

/** `variable` is where the address came from. Errors keep the server's `code`. */
export function connectPostgres(url: string, variable: string, connections: number): Postgres {
  const title = `The database at ${placeOf(url, variable)}`
  const types = new pg.TypeOverrides()
  types.setTypeParser(pg.types.builtins.INT8, Number)
  const pool = new pg.Pool({
    connectionString: url,
    application_name: 'latigo',
    max: connections,
    connectionTimeoutMillis: CONNECT_MS,
    query_timeout: QUERY_MS,
    keepAlive: true,
    types,
  })
  // Unheard, a lost connection would end the process. Its next statement reports it.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}))

  function explain(error: unknown): never {
    const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error) || codeOf(error)
    const message = `${title} cannot be used: ${cause}. Check that it is running, and that ${variable} is right.`
    throw Object.assign(new UserError(message), { code: codeOf(error) })
  }

  async function borrow<Result>(work: (execute: Execute) => Promise<Result>): Promise<Result> {
    const client = await Promise.try(() => pool.connect()).catch(explain)
    let isSound = true
    try {
      return await work((text, values) =>
        client.query(text, values).catch((error) => {
          isSound = false
          return explain(error)
        }),
      )
    } catch (error) {
      if (isSound) isSound = await client.query('ROLLBACK').then(Boolean, () => false)
      throw error
    } finally {
      // Dropping a connection rolls back too, and does not wait for a server that may be gone.
      client.release(!isSound)
    }
  }

  return {
    title,
    execute: (text, values) => borrow((execute) => execute(text, values)),
    transact: (work) =>
      borrow(async (execute) => {
        const result = await work(execute)
        // After a failed statement, the server answers a commit with a rollback and no error.
        if ((await execute('COMMIT')).command !== 'COMMIT') explain(new Error('the transaction was rolled back'))
        return result
      }),
    close: () => Promise.race([pool.end(), sleep(CLOSE_MS, undefined, { ref: false })]),
  }
}
