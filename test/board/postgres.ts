// A scratch PostgreSQL on loopback, for the tests and the benchmark.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import pg from 'pg'

const DEBIAN = '/usr/lib/postgresql'
const newest = existsSync(DEBIAN) ? Math.max(...readdirSync(DEBIAN).map(Number)) : 0

/** For `needs`. Debian keeps the server's programs off the PATH. */
export const INITDB = Bun.which('initdb') ?? `${DEBIAN}/${newest}/bin/initdb`

const PASSWORD = 'scratch-db-password-7391'
const NOBODY = 65534

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return port
}

/** The caller must `remove` it. It skips syncing to disk unless it `isDurable`. */
export async function startPostgres({ isDurable = false } = {}) {
  // PostgreSQL refuses to run as root, and another user may not reach root's own temporary folder.
  const isRoot = process.getuid?.() === 0
  const folder = mkdtempSync(join(isRoot ? '/tmp' : tmpdir(), 'latigo-postgres-'))
  const [data, passwordFile] = [join(folder, 'data'), join(folder, 'password')]
  writeFileSync(passwordFile, PASSWORD)
  if (isRoot) for (const path of [folder, passwordFile]) chownSync(path, NOBODY, NOBODY)
  const asUser = isRoot ? ['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'] : []
  const options = { cwd: folder, env: { PATH: process.env.PATH, LC_ALL: 'C' } }
  const layout = ['-D', data, '-U', 'latigo', '-E', 'UTF8', '-A', 'scram-sha-256', `--pwfile=${passwordFile}`, '-N']
  execFileSync('env', [...asUser, INITDB, ...layout], { ...options, stdio: 'pipe' })

  const port = await freePort()
  const settings = [`port=${port}`, 'listen_addresses=127.0.0.1', 'unix_socket_directories=', `fsync=${isDurable}`]
  const command = [
    ...asUser,
    join(dirname(INITDB), 'postgres'),
    '-D',
    data,
    ...settings.flatMap((each) => ['-c', each]),
  ]
  const urlOf = (database: string) => `postgres://latigo:${PASSWORD}@127.0.0.1:${port}/${database}`
  let stop = async () => {}
  let databases = 0

  async function start(): Promise<void> {
    const server = spawn('env', command, { ...options, stdio: ['ignore', 'ignore', 'pipe'] })
    const exited = once(server, 'exit')
    const quit = () => server.kill('SIGQUIT')
    process.once('exit', quit)
    stop = async () => {
      process.off('exit', quit)
      quit()
      await exited
    }
    let log = ''
    await new Promise<void>((resolve, reject) => {
      server.stderr.on('data', (text) => {
        log = (log + text).slice(-4000)
        if (log.includes('ready to accept connections')) resolve()
      })
      exited.then(() => reject(new Error(`PostgreSQL did not start: ${log}`)), reject)
    })
  }

  async function query(url: string, text: string) {
    const client = new pg.Client(url)
    await client.connect()
    return (await client.query(text).finally(() => client.end())).rows
  }

  const erase = () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
  await start()
  process.once('exit', erase)
  return {
    url: urlOf('postgres'),
    password: PASSWORD,
    query,
    /** The address of a new, empty database. */
    async newDatabase(): Promise<string> {
      const name = `board${++databases}`
      await query(urlOf('postgres'), `CREATE DATABASE ${name}`)
      return urlOf(name)
    },
    start,
    /** As a crash would: the next start recovers from the log. */
    stop: () => stop(),
    restart: () => stop().then(start),
    async remove(): Promise<void> {
      await stop()
      process.off('exit', erase)
      erase()
    },
  }
}
