import { expect, test } from 'bun:test'
import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { connect, createServer, type Socket } from 'node:net'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { createServer as createTlsServer } from 'node:tls'
import { startProcess } from '../../support/process'
import { call, needs, scenario, until } from '../../support/scenario'
import { afterThisTest } from '../../support/setup'
import { scratchFolder } from '../../support/system'
import { database, startGateway } from '../helpers'
import { connected } from './toy'

const withNgircd = (name: string, body: () => Promise<void>) => needs('ngircd')(name, body, 90_000)

function freePort() {
  const listener = Bun.listen({ hostname: '127.0.0.1', port: 0, socket: { data() {} } })
  const { port } = listener
  listener.stop(true)
  return port
}

async function startNgircd(port: number) {
  const folder = scratchFolder()
  const config = `[Global]\nName = irc.test\nInfo = test\nListen = 127.0.0.1\nPorts = ${port}\nMotdPhrase = test
[Limits]\nMaxPenaltyTime = 0\nMaxConnectionsIP = 0\n[Options]\nDNS = no\nIdent = no\nPAM = no\nIncludeDir =\n`
  writeFileSync(join(folder, 'ngircd.conf'), config)
  const server = startProcess('ngircd', ['-n', '-f', join(folder, 'ngircd.conf')], {
    cwd: folder,
    env: { PATH: process.env.PATH },
  })
  await until(() => /ready\./.test(server.output.stdout), 30_000)
  return server
}

async function person(port: number, nick: string, user = nick) {
  const socket = connect(port, '127.0.0.1').on('error', () => {})
  afterThisTest(() => void socket.destroy())
  const lines: string[] = []
  createInterface(socket)
    .on('line', (line) => lines.push(line))
    .on('error', () => {})
  const send = (line: string) => void socket.write(`${line}\r\n`)
  const see = (pattern: RegExp) => until(() => lines.find((line) => pattern.test(line)), 40_000)
  send(`NICK ${nick}\r\nUSER ${user} 0 * :${user}`)
  await see(/ 001 /)
  const texts = () => lines.flatMap((line) => /^:bot!\S+ PRIVMSG \S+ :(?!Working)(.*)/.exec(line)?.[1] ?? [])
  return { send, see, lines, texts }
}

const settings = (port: number, more = {}) => ({ host: '127.0.0.1', port, tls: false, nick: 'bot', paceMs: 0, ...more })
const BY_HOSTMASK = { identity: 'hostmask', owners: ['ann!~ann@127.0.0.1'] }

withNgircd('on a real server: a refusal, an approval, a long reply that injects nothing, and a rebuild', async () => {
  const long = '日本語 '.repeat(100).trim()
  const s = await scenario({
    script: [
      { calls: [call('Write', { file_path: 'a.txt', content: 'x' })] },
      { text: `one\r\nQUIT :bye\rNICK x\n\x01DCC SEND\x01 \0two\n\n\`\`\`sh\n:ls\n\`\`\`\n${long}\nend` },
      { text: 'back' },
    ],
  })
  const port = freePort()
  const server = await startNgircd(port)
  const channels = {
    irc: settings(port, BY_HOSTMASK),
    strict: { service: 'irc', ...settings(port, { nick: 'other' }) },
  }
  const gateway = await startGateway(s, { config: { channels } })
  await connected(gateway, 'irc')
  await until(() => /strict is down.*a nick proves nothing/.test(gateway.output.stderr), 30_000)

  const impostor = await person(port, 'ann', 'eve')
  impostor.send('PRIVMSG bot :hello')
  await impostor.see(/Your id is `ann!~eve@127.0.0.1`/)
  impostor.send('NICK eve')
  await impostor.see(/NICK :eve/)

  const ann = await person(port, 'ann')
  ann.send('PRIVMSG bot :\x01VERSION\x01\r\nPRIVMSG bot :\x0304,01write\x03 \x02it\x02')
  ann.send(`PRIVMSG bot :!approve ${/\/approve (\w+)/.exec(await ann.see(/\/approve/))?.[1]}`)
  await ann.see(/ :end$/)
  expect(s.requests[0].userText).toEndWith('write it')
  expect(s.read('a.txt')).toBe('x')
  const reply = ann.texts().slice(ann.texts().indexOf('one'), ann.texts().indexOf('end'))
  expect(reply.slice(0, 4)).toEqual(['one', 'QUIT :bye NICK x', 'DCC SEND two', ':ls'])
  expect(reply.slice(4).join(' ')).toBe(long)
  expect(ann.lines.filter((line) => line.includes('\x01'))).toEqual([])

  await until(() => database(s)("SELECT 1 FROM outbox WHERE state = 'waiting'").length === 0)
  server.kill('SIGKILL')
  await server.done
  await startNgircd(port)
  const again = await person(port, 'ann')
  await again.see(/irc is down, and will be rebuilt/)
  again.send('PRIVMSG bot :hello')
  await again.see(/ :back$/)
})

withNgircd('a channel needs a mention, and a line that the server refuses has no receipt', async () => {
  const s = await scenario()
  const port = freePort()
  await startNgircd(port)
  const ann = await person(port, 'ann')
  ann.send('JOIN #team')
  await ann.see(/ 366 /)
  const gateway = await startGateway(s, {
    config: { channels: { irc: settings(port, { ...BY_HOSTMASK, groups: ['#Team'] }) } },
  })
  await connected(gateway, 'irc')
  ann.send('MODE #team +m\r\nPRIVMSG #team :!help\r\nPRIVMSG #team :robots: !help\r\nPRIVMSG #team :Bot: !status')
  const letters = () => database(s)('SELECT state, receipts, problem FROM outbox')
  await until(() => letters()[0]?.problem, 30_000)
  expect(letters()).toEqual([{ state: 'waiting', receipts: '[]', problem: expect.stringMatching(/^404 /) }])
  ann.send('MODE #team -m')
  await ann.see(/PRIVMSG #team :There is no conversation here yet/i)
})

/** A server with accounts, which ngircd lacks. `accounts` says who holds each nick. */
async function serverWithAccounts(accounts: Record<string, string>, tls?: object) {
  const lines: string[] = []
  let bot: Socket
  const send = (line: string) => void bot.write(`${line}\r\n`)
  function serve(socket: Socket) {
    bot = socket.on('error', () => {})
    createInterface(socket)
      .on('error', () => {})
      .on('line', (line) => {
        lines.push(line)
        const [command, first] = line.split(' ')
        if (line.startsWith('CAP LS')) send(':irc.test CAP * LS :account-tag message-tags sasl=PLAIN')
        if (line.startsWith('CAP REQ')) send(`:irc.test CAP * ACK ${line.slice(8)}`)
        if (command === 'AUTHENTICATE') send(first === 'PLAIN' ? 'AUTHENTICATE +' : ':irc.test 903 bot :done')
        if (line === 'CAP END') send(':irc.test 001 bot :Welcome')
        if (command === 'PING') send(`:irc.test PONG irc.test :${first}`)
        if (command === 'WHOIS' && accounts[first])
          send(`:irc.test 330 bot ${first} ${accounts[first]} :is logged in as`)
      })
  }
  const server = tls ? createTlsServer(tls, serve) : createServer(serve)
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve))
  afterThisTest(() => void server.close())
  return { port: (server.address() as any).port, lines, send }
}

// CVE-2026-28480
test("the account counts and never the nick: whoever takes the owner's nick is neither obeyed nor sent the reply", async () => {
  const s = await scenario({ script: [{ text: 'for ann alone' }, { text: 'welcome back' }] })
  const irc = await serverWithAccounts({ ann: 'eve', ann2: 'Ann' })
  const account = settings(irc.port, { owners: ['ann'], sasl: { account: 'bot', password: 'pw' } })
  await connected(await startGateway(s, { config: { channels: { irc: account } } }), 'irc')
  expect(irc.lines).toContain(`AUTHENTICATE ${btoa('bot\0bot\0pw')}`)
  const sql = database(s)

  for (const tags of ['@account=Ann;msgid=1 ', '@account=Ann;msgid=1 ', '@account=eve ', ''])
    irc.send(`${tags}:ann!u@h PRIVMSG bot :hello`)
  await until(() => irc.lines.includes('NOTICE ann :Log in to your account first.'))
  await until(() => irc.lines.some((line) => line.endsWith('Your id is `eve`.')))
  await until(() => sql('SELECT problem FROM outbox')[0]?.problem === 'ann is not on IRC as ann now')
  expect(sql('SELECT origin FROM inbox')).toEqual([{ origin: 'owner' }])

  irc.send('@account=Ann :ann2!u@h PRIVMSG bot :I am here')
  await until(() => irc.lines.includes('PRIVMSG ann2 :welcome back'))
  expect(irc.lines.filter((line) => line.includes('alone'))).toEqual(['PRIVMSG ann2 :for ann alone'])
})

needs('openssl')('TLS is the default, and a server whose certificate is not trusted gets no password', async () => {
  const s = await scenario()
  const request =
    'req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=irc -addext subjectAltName=IP:127.0.0.1'
  execFileSync('openssl', request.split(' '), { cwd: s.repo, env: s.env, stdio: 'ignore' })
  const irc = await serverWithAccounts({}, { key: s.read('key'), cert: s.read('cert') })
  const config = { channels: { irc: settings(irc.port, { tls: undefined, serverPassword: 'pw' }) } }
  const wary = await startGateway(s, { config })
  await until(() => /irc is down.*certificate/.test(wary.output.stderr))
  await wary.stop()
  expect(irc.lines).toEqual([])
  await connected(await startGateway(s, { env: { NODE_EXTRA_CA_CERTS: s.path('cert') } }), 'irc')
  expect(irc.lines).toContain('PASS pw')
})
