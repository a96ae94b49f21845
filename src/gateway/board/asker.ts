/** A task's question stands among the approvals under a session's name of this form. The page reads it too. */
export const TASK_PREFIX = 'task-'

export const taskOf = (session: string): string | undefined =>
  session.startsWith(TASK_PREFIX) ? session.slice(TASK_PREFIX.length) : undefined
