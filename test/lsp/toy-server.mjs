// A language server to which each line that holds BAD is an error. Arguments: how it behaves, and a file for its ids.
import { spawn } from 'node:child_process'
import { appendFileSync, existsSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { createMessageConnection } from 'vscode-jsonrpc/node'

const [behaviour, idFile] = process.argv.slice(2)
const helper = spawn('sleep', ['600'], { detached: true, stdio: 'ignore' })
appendFileSync(idFile, `${process.pid}\n${helper.pid}\n`)
// Only a signal ends it.
setInterval(() => {}, 1000)

const rpc = createMessageConnection(process.stdin, process.stdout)
const texts = new Map()
let suffix = ''

const diagnosticsOf = (uri) =>
  texts
    .get(uri)
    .split('\n')
    .flatMap((text, line) => {
      const [word, severity] = text.includes('BAD') ? ['BAD', 1] : ['MEH', 2]
      const start = { line, character: text.indexOf(word) }
      return start.character < 0 ? [] : { range: { start, end: start }, severity, message: `It is ${word}${suffix}` }
    })

async function publish({ uri, version }, text) {
  texts.set(uri, text)
  if (behaviour === 'crash') process.stderr.write('out of cheese', () => process.exit(3))
  if (behaviour === 'chatter') process.stdout.write('Listening!\r\n\r\n')
  if (behaviour === 'deep') await rpc.sendNotification('deep', JSON.parse(`{"a":${'['.repeat(300)}${']'.repeat(300)}}`))
  while (behaviour === 'babble') await new Promise((done) => process.stdout.write('x'.repeat(1e6), done))
  while (behaviour === 'flood') await new Promise((done) => process.stderr.write('x'.repeat(1e6), done))
  while (behaviour === 'late' && !existsSync('go')) await sleep(10)
  if (behaviour !== 'push' && behaviour !== 'late') return
  await rpc.sendNotification('textDocument/publishDiagnostics', { uri, version, diagnostics: diagnosticsOf(uri) })
}

rpc.onRequest('initialize', async () => {
  if (behaviour === 'mute') await new Promise(() => {})
  const [setting] = await rpc.sendRequest('workspace/configuration', { items: [{ section: 'toy.suffix' }] })
  suffix = (setting ?? '') + (process.env.TOY_SUFFIX ?? '') + (process.env.ANTHROPIC_API_KEY ?? '')
  const tsserver = { executeCommandProvider: { commands: ['typescript.tsserverRequest'] } }
  return { capabilities: { pull: { diagnosticProvider: {} }, tsserver }[behaviour] ?? {} }
})
rpc.onRequest('workspace/executeCommand', ({ arguments: [name, { file }] }) => ({
  body: (name === 'semanticDiagnosticsSync' ? diagnosticsOf(file) : []).map(
    ({ range: { start }, severity, message }) => ({
      start: { line: start.line + 1, offset: start.character + 1 },
      category: severity === 1 ? 'error' : 'warning',
      text: message,
    }),
  ),
}))
rpc.onRequest('textDocument/diagnostic', ({ textDocument }) => ({
  kind: 'full',
  items: diagnosticsOf(textDocument.uri),
}))
rpc.onNotification('textDocument/didOpen', ({ textDocument }) => publish(textDocument, textDocument.text))
rpc.onNotification('textDocument/didChange', ({ textDocument, contentChanges }) =>
  publish(textDocument, contentChanges[0].text),
)
rpc.listen()
