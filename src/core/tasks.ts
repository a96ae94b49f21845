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
  /** Resolves to the words of each. */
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
    stopAll: () => Promise.all([...running].map((task) => task.stop())),
  }
}
