/** The two tools that reach every server's resources. */
import * as z from 'zod/mini'
import { messageOf } from '../../core/errors'
import { oneLine } from '../../core/text'
import type { Tool } from '../../core/tool'
import { defineTool, nonEmpty } from '../../tools/define'
import { contentOf } from './content'
import listDescription from './list-resources.md' with { type: 'text' }
import readDescription from './read-resource.md' with { type: 'text' }
import type { Server } from './server'
import { blame } from './tools'

async function listing(server: Server, signal: AbortSignal): Promise<string[]> {
  const found = await server.use(async (client, options) => {
    const { resources } = await client.listResources(undefined, options)
    // Many servers have no templates, and say so with an error.
    const templates = await client.listResourceTemplates(undefined, options).catch(() => undefined)
    return [...resources, ...(templates?.resourceTemplates ?? [])]
  }, signal)
  return found.map(({ name, mimeType, description, ...place }) =>
    JSON.stringify({
      server: server.config.name,
      ...('uri' in place ? { uri: place.uri } : { uriTemplate: place.uriTemplate }),
      name,
      mimeType,
      description: description && oneLine(description, 300),
    }),
  )
}

/** `servers` gives those that have resources now. */
export function resourceTools(servers: () => Server[], resultLimit: number): Tool[] {
  function find(name: string): Server {
    const found = servers().find(({ config }) => config.name === name)
    if (found) return found
    const names = servers().map(({ config }) => config.name)
    throw new Error(`No MCP server named "${name}" has resources. These do: ${names.join(', ') || 'none'}.`)
  }
  const chosen = (name: string | undefined) => (name ? [find(name)] : servers())
  const effects = ({ server }: { server?: string | undefined }) =>
    chosen(server).map(({ config }) => ({ kind: 'mcp' as const, server: config.name }))

  return [
    defineTool({
      name: 'ListMcpResourcesTool',
      description: listDescription,
      input: () => ({ server: z.optional(z.string()) }),
      resultLimit,
      effects,
      async run({ server }, { signal }) {
        const lists = await Promise.all(
          chosen(server).map((each) => listing(each, signal).catch(blame(each)).catch(messageOf)),
        )
        signal.throwIfAborted()
        return { content: lists.flat().join('\n') || 'There are no resources.', isError: !lists.some(Array.isArray) }
      },
    }),
    defineTool({
      name: 'ReadMcpResourceTool',
      description: readDescription,
      input: () => ({ server: nonEmpty(), uri: nonEmpty() }),
      resultLimit,
      effects,
      async run({ server: name, uri }, { blobs, signal }) {
        const server = find(name)
        const { contents } = await server
          .use((client, options) => client.readResource({ uri }, options), signal)
          .catch(blame(server))
        const blocks = contents.map((resource) => ({ type: 'resource' as const, resource }))
        return { content: await contentOf(blocks, name, blobs), details: { contents } }
      },
    }),
  ]
}
