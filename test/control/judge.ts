// An MCP server whose one tool, `judge`, answers with the program's argument.
import { serving } from './serving'

const answer = serving({ judge: () => process.argv[2] })
for await (const line of console) {
  const message = line && JSON.parse(line)
  if (message.id !== undefined) console.log(JSON.stringify(answer({ message })!.mcp_response))
}
