/** An agent's work in the background that will wake it, so that the agent is not done until that is. */

export interface BackgroundTask {
  id: string
  name?: string | undefined
  /** As programs know it, such as `local_agent`. */
  type: string
  description: string
  /** Resolves once the agent has been told of its end. It never rejects. */
  done: Promise<unknown>
  /** Resolves, once it has ended, to words for whoever stopped it. It then wakes nobody. */
  stop(): Promise<string>
}

export interface Tasks {
  keep(task: BackgroundTask): void
  running(): BackgroundTask[]
  /** Also those that begin meanwhile, as when one teammate wakes another. Resolves to the words of each. */
  stopAll(): Promise<string[]>
}

export function createTasks(): Tasks {
  const running = new Set<BackgroundTask>()
  return {
    keep(task) {
      running.add(task)
      void task.done.then(() => running.delete(task))
    },
    running: () => [...running],
    async stopAll() {
      const words: string[] = []
      while (running.size > 0) {
        const round = [...running]
        words.push(...(await Promise.all(round.map((task) => task.stop()))))
        for (const task of round) running.delete(task)
      }
      return words
    },
  }
}
