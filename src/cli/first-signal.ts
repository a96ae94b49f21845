const SIGNALS = ['SIGHUP', 'SIGINT', 'SIGTERM']

/** A signal is how a daemon ends well, so the exit code is 0. A second one ends it at once. */
export const firstSignal = () =>
  new Promise<void>((resolve) => {
    function halt(): void {
      for (const signal of SIGNALS) process.off(signal, halt)
      resolve()
    }
    for (const signal of SIGNALS) process.on(signal, halt)
  })
