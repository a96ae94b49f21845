/**
 * The least that an agent on this runtime can do: bare requests, spawns and reads.
 * It has no prompt, settings, rules, log, checkpoints or recovery.
 */
import type { JsonObject } from '../../../src/core/content'

interface Block {
  id?: string
  name?: string
  input?: JsonObject
}

async function sample(messages: object[]): Promise<Block> {
  const body = JSON.stringify({ tools: [{ name: 'Bash' }, { name: 'Read' }], messages })
  const response = await fetch(`${process.env.ANTHROPIC_BASE_URL}/v1/messages`, { method: 'POST', body })
  const lines = (await response.text()).split('\n').filter((line) => line.startsWith('data: '))
  const [, { content_block }, { delta }] = lines.map((line) => JSON.parse(line.slice('data: '.length)))
  return { ...content_block, input: delta.partial_json && JSON.parse(delta.partial_json) }
}

const run = ({ command, file_path }: JsonObject): Promise<string> =>
  command ? Bun.spawn(['/bin/bash', '-c', String(command)]).stdout.text() : Bun.file(String(file_path)).text()

const [flag, prompt] = process.argv.slice(2)
if (flag === '--version') console.log('0.0')
else {
  const messages: object[] = [{ role: 'user', content: prompt }]
  for (let block = await sample(messages); block.input; block = await sample(messages)) {
    const result = { type: 'tool_result', tool_use_id: block.id, content: await run(block.input) }
    messages.push({ role: 'assistant', content: [block] }, { role: 'user', content: [result] })
  }
}
