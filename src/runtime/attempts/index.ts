/** What a worker needs of the runtime besides a session. */
export { receiptOf } from '../../session/receipt'
export { CHECK_CALL, openCheck } from './check'
export { openSite } from './site'
export { openTranscript } from './transcript'
