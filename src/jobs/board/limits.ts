/** What the board refuses before it asks the database. */
import { BOARD_LIMITS, type NewTask } from '../../core/board'
import { OverLimit } from '../../core/board-tasks'
import { UserError } from '../../core/errors'
import { formatTokens as formatNumber, isBlank, oneLine } from '../../core/text'

export function refuseOver(what: string, found: number, most: number): void {
  if (found > most)
    throw new OverLimit(`Too many ${what}: ${formatNumber(found)}, and the limit is ${formatNumber(most)}.`)
}

export function checkBudget(budgetUsd: number | undefined): void {
  if (budgetUsd !== undefined && !(budgetUsd > 0 && Number.isFinite(budgetUsd)))
    throw new UserError(`A budget must be a number above 0, but it is ${budgetUsd}.`)
}

export function checkTasks(tasks: readonly NewTask[]): void {
  refuseOver('tasks at once', tasks.length, BOARD_LIMITS.tasksAtOnce)
  const ids = new Set<string>()
  let characters = 0
  let edges = 0
  for (const { id, prompt, check = '', after = [], priority = 0, budgetUsd, delegation } of tasks) {
    if (!/^[0-9a-f]{8}$/.test(id)) throw new UserError(`A task's id is eight hex digits, and not "${oneLine(id, 40)}".`)
    if (ids.has(id)) throw new UserError(`Two tasks have the id ${id}.`)
    ids.add(id)
    refuseOver("characters in a task's prompt", prompt.length, BOARD_LIMITS.promptCharacters)
    refuseOver("characters in a task's check", check.length, BOARD_LIMITS.promptCharacters)
    if (isBlank(prompt)) throw new UserError('A task needs a prompt.')
    if (!Number.isInteger(priority) || Math.abs(priority) > BOARD_LIMITS.priority)
      throw new UserError(
        `A priority is a whole number from -${BOARD_LIMITS.priority} to ${BOARD_LIMITS.priority}, and not ${priority}.`,
      )
    checkBudget(budgetUsd)
    characters += prompt.length + check.length + (delegation?.restrictions.length ?? 0)
    edges += after.length
  }
  refuseOver('characters at once', characters, BOARD_LIMITS.charactersAtOnce)
  refuseOver('dependencies at once', edges, BOARD_LIMITS.dependenciesAtOnce)
}
