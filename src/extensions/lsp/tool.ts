import * as z from 'zod/mini'
import type { Tool } from '../../core/tool'
import { locate, realPath } from '../../host/paths'
import { atLeast, defineTool, nonEmpty, optional } from '../../tools/define'
import { notFound, shown, statFile } from '../../tools/files'
import description from './lsp.md' with { type: 'text' }
import type { Server } from './server'
import { MAX_SOURCE_BYTES, readSource } from './source'

const OPERATIONS = [
  'goToDefinition',
  'goToImplementation',
  'findReferences',
  'hover',
  'documentSymbol',
  'workspaceSymbol',
] as const

interface Parts {
  serverFor(path: string): Server | undefined
  /** Whether Read could open it unasked. */
  mayQuote(path: string): boolean
}

export const lspTool = ({ serverFor, mayQuote }: Parts): Tool =>
  defineTool({
    name: 'LSP',
    description,
    input: () => ({
      operation: z.enum(OPERATIONS),
      filePath: nonEmpty(),
      line: optional(atLeast(1)),
      character: optional(atLeast(1)),
      query: optional(z.string()),
    }),
    effects: ({ filePath }, context) => [{ kind: 'read', path: locate(filePath, context) }],
    async run({ filePath, ...question }, context) {
      const { cwd, mayShow, signal } = context
      const path = realPath(locate(filePath, context))
      if (!statFile(path)) throw await notFound(path, cwd)
      const server = serverFor(path)
      if (!server) throw new Error(`No language server is available for ${shown(path, cwd)}. Use Grep and Read.`)
      const text = readSource(path)
      if (text === undefined) throw new Error(`${path} is not a text file of at most ${MAX_SOURCE_BYTES / 1e6} MB.`)
      const [{ answer }, client] = await Promise.all([import('./answers'), server.start()])
      const ask = await client.about(path, text, signal)
      const result = await answer({ ...question, text }, ask, { cwd, mayShow, mayQuote })
      return { content: result, details: { operation: question.operation, filePath, result } }
    },
  })
