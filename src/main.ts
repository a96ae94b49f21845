import { start } from './start'

const SUPPORT = '/Library/Application Support'
const MANAGED_FOLDERS =
  process.platform === 'darwin' ? [`${SUPPORT}/ClaudeCode`, `${SUPPORT}/Latigo`] : ['/etc/claude-code', '/etc/latigo']

await start(process.argv.slice(2), MANAGED_FOLDERS)
