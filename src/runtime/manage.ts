/** What the runtime offers outside a session. */
export type { ShownSetting } from './configure'
export { explain } from './explain'
export type { PermissionOptions } from './gate/policy'
export type { ImportReport } from './import'

// On demand: a session needs neither, and the first loads the schema of every setting.
export const loadConfigure = () => import('./configure')
export const loadDoctor = () => import('./doctor')
export const loadImport = () => import('./import')
