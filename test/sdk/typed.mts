// Compiled, never run: the published types as a strict project with no other types sees them.
import { createSdkMcpServer, type HookCallback, type Options, query, type Receipt, type SDKMessage, tool } from 'latigo'
import { z } from 'zod'

const add = tool('add', 'Adds', z.object({ a: z.number(), b: z.number().default(1) }), (input) => {
  // @ts-expect-error: the input's type comes from the schema
  input.c
  return (input.a + input.b).toFixed()
})
const plain = tool('plain', 'Echoes', { type: 'object', properties: { text: { type: 'string' } } }, ({ text }) => {
  // @ts-expect-error: a JSON Schema gives no types
  text.length
  return { content: [{ type: 'text', text: String(text) }] }
})
const said = tool<{ text: string }>('said', 'Echoes', { type: 'object' }, async ({ text }) => text)
// @ts-expect-error: a tool returns text or content
tool('bad', 'Counts', { type: 'object' }, () => 1)

const log: HookCallback<'PostToolUse'> = async ({ tool_name }) => console.log(tool_name)

const options = {
  model: undefined,
  signal: new AbortController().signal,
  mcpServers: { own: createSdkMcpServer({ name: 'own', tools: [add, plain, said] }), other: { command: 'server' } },
  canUseTool: async (_name, _input, { suggestions }) => ({ behavior: 'allow', updatedPermissions: suggestions }),
  hooks: {
    PostToolUse: [{ hooks: [log] }],
    PreToolUse: [
      { hooks: [async () => ({ hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny' } })] },
    ],
    // @ts-expect-error: each event has its own fields
    UserPromptSubmit: [{ hooks: [({ tool_name }) => console.log(tool_name)] }],
  },
} satisfies Options

// @ts-expect-error: there is no such mode
query({ prompt: 'go', options: { permissionMode: 'yes' } })

function describe(message: SDKMessage): string {
  if (message.type === 'system' && message.subtype === 'init') return message.model
  if (message.type === 'stream_event' && message.event.type === 'content_block_delta') return message.event.delta.type
  // @ts-expect-error: only some messages have it
  return message.result
}

const outputFormat = { type: 'json_schema', schema: z.object({ count: z.number() }) } as const
for await (const message of query({ prompt: 'go', options: { model: options.model, outputFormat } })) {
  describe(message)
  if (message.type !== 'result' || message.subtype !== 'success') continue
  const receipt: Receipt = message.receipt
  console.log(receipt.files_changed, message.structured_output?.count.toFixed())
  // @ts-expect-error: the answer's type comes from the schema
  message.structured_output?.other
}
