// Gives the agent a function of this program as its only tool, and takes the answer as typed data.
import { createSdkMcpServer, query, tool } from 'latigo'
import { z } from 'zod'

const shelves = new Map(Object.entries({ rope: 12, saddle: 0 }))

const count = tool('count', 'How many of an item are in stock', z.object({ item: z.string() }), ({ item }) =>
  String(shelves.get(item) ?? 0),
)

for await (const message of query({
  prompt: 'Which of rope and saddle are sold out?',
  options: {
    tools: [],
    mcpServers: { stock: createSdkMcpServer({ name: 'stock', tools: [count] }) },
    allowedTools: ['mcp__stock__count'],
    outputFormat: { type: 'json_schema', schema: z.object({ soldOut: z.array(z.string()) }) },
  },
})) {
  if (message.type !== 'result') continue
  if (message.subtype !== 'success' || !message.structured_output) throw new Error(message.terminal_reason)
  console.log(`Sold out: ${message.structured_output.soldOut.join(', ')}`)
}
