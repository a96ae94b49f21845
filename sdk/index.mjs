/** Typed by types/index.d.mts, against which `tsc --project sdk` checks this folder. */
export { query } from './query.mjs'
export { createSdkMcpServer, tool } from './tools.mjs'
