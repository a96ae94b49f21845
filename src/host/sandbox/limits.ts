/** What one command may touch. Paths are absolute, and none is a pattern. */
export interface Limits {
  writable: string[]
  /** Exceptions to `writable`. One that does not exist cannot be created. */
  readOnly: string[]
  hidden: string[]
  /** Exceptions to `hidden`. */
  shown: string[]
  network: {
    allowedDomains: string[]
    deniedDomains: string[]
    allowUnixSockets: string[]
    allowAllUnixSockets: boolean
    allowLocalBinding: boolean
  }
}

/** What is fixed once a sandbox has started. */
export interface Setup {
  httpProxyPort?: number | undefined
  socksProxyPort?: number | undefined
  isWeaker?: boolean | undefined
}

export const NO_ACCESS: Limits = {
  writable: [],
  readOnly: [],
  hidden: [],
  shown: [],
  network: {
    allowedDomains: [],
    deniedDomains: [],
    allowUnixSockets: [],
    allowAllUnixSockets: false,
    allowLocalBinding: false,
  },
}
