/** What the runtime offers outside a session. */
export { explain } from './explain'
export type { PermissionOptions } from './gate/policy'
