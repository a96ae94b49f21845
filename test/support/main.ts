// The entry of the executable that tests drive. It differs from the real one only in where managed settings live.
import { start } from '../../src/start'

await start(process.argv.slice(2), [
  `${process.env.HOME}/../managed/claude-code`,
  `${process.env.HOME}/../managed/latigo`,
])
