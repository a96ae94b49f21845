// A conversation with a prompt on each line of input. The agent may edit Markdown files, and no others.
import { createInterface } from 'node:readline'
import { query } from 'latigo'

async function* lines() {
  for await (const line of createInterface({ input: process.stdin })) if (line.trim()) yield line
}

for await (const message of query({
  prompt: lines(),
  options: {
    canUseTool: (name, input) =>
      ['Edit', 'Write'].includes(name) && String(input.file_path).endsWith('.md')
        ? { behavior: 'allow' }
        : { behavior: 'deny', message: 'Only Markdown files may change.' },
    hooks: { PostToolUse: [{ hooks: [({ tool_name }) => console.log(`[${tool_name}]`)] }] },
  },
})) {
  if (message.type !== 'assistant') continue
  for (const block of message.message.content) if (block.type === 'text') console.log(block.text)
}
