// Gives the agent a task in the current folder, and prints the receipt.
import { query } from 'latigo'

const prompt = process.argv[2] ?? 'Fix the failing test'

for await (const message of query({ prompt, options: { allowedTools: ['Edit', 'Bash(npm test *)'] } })) {
  if (message.type !== 'result') continue
  console.log(message.subtype === 'success' ? message.result : message.errors.join('\n'))
  for (const file of message.receipt.files_changed) console.log(`changed ${file}`)
  for (const { command, exit_code } of message.receipt.checks) console.log(`${command}: exit code ${exit_code}`)
  if (message.is_error) process.exitCode = 1
}
