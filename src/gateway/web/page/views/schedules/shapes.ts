export interface Run {
  session: string | null
  started: string
  status: string
  delivery: string
  costUsd: number | null
  text: string
}

export interface Schedule {
  id: string
  name: string
  cron: string
  timeZone: string
  prompt: string
  agent: string
  isEnabled: boolean
  /** Why it paused itself. */
  problem: string | null
  next: string | null
  dailyBudgetUsd: number
  deliverTo: string | null
  lastRun: Run | null
}
