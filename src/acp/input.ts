/** What an editor sends, in the runtime's terms. */
import { fileURLToPath } from 'node:url'
import type { ContentBlock, McpServer } from '@agentclientprotocol/sdk'
import { UserError } from '../core/errors'
import type { Input, PipedText } from '../runtime'

/** A local file becomes an `@` mention, so that the rules decide whether it is read. */
function mentionOf(uri: string): string {
  const url = URL.parse(uri)
  if (url?.protocol !== 'file:' || url.host) return uri
  const path = fileURLToPath(url)
  const [, first, last = first] = /^#L(\d+)(?:[:-]L?(\d+))?$/.exec(url.hash) ?? []
  return /["\n]/.test(path) ? uri : ` @"${path}"${first ? `#L${first}-${last}` : ''} `
}

/** Nobody typed it, so an `@` in it names no file. */
const quoted = (uri: string, body: string): PipedText => ({
  type: 'text',
  text: `<attached uri=${JSON.stringify(uri)}>\n${body.replace(/<(?=\/?attached\b)/gi, '&lt;')}\n</attached>`,
  typed: '',
})

const image = (data: string): Input[number] => ({ type: 'image', bytes: Buffer.from(data, 'base64') })

/** Editors cut a sentence at each mention. It is joined again, and what is attached follows it. */
export function inputOf(blocks: readonly ContentBlock[]): Input {
  let text = ''
  const attached: Input = []
  for (const [at, block] of blocks.entries()) {
    if (block.type === 'text') text += (blocks[at - 1]?.type === 'text' ? '\n' : '') + block.text
    else if (block.type === 'resource_link') text += mentionOf(block.uri)
    else if (block.type === 'image') attached.push(image(block.data))
    else if (block.type === 'audio') throw new UserError('Latigo cannot take audio. Send text or an image.')
    else {
      const { resource } = block
      text += ` [${resource.uri}] `
      if ('text' in resource) attached.push(quoted(resource.uri, resource.text))
      else if (resource.mimeType?.startsWith('image/')) attached.push(image(resource.blob))
      else throw new UserError(`${resource.uri} is neither text nor an image. Name its path, and Latigo can read it.`)
    }
  }
  return [{ type: 'text', text }, ...attached]
}

const byName = (pairs: { name: string; value: string }[]) =>
  Object.fromEntries(pairs.map(({ name, value }) => [name, value]))

/** As the JSON that `--mcp-config` takes. */
export function mcpConfigsOf(servers: readonly McpServer[]): string[] {
  const entries = servers.map((server) => [
    server.name,
    'url' in server
      ? { type: server.type, url: server.url, headers: byName(server.headers), literal: true }
      : { command: server.command, args: server.args, env: byName(server.env), literal: true },
  ])
  return entries.length > 0 ? [JSON.stringify({ mcpServers: Object.fromEntries(entries) })] : []
}
