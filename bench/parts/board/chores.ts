/** The tasks, and the scripted model that does them and keeps its own record. */
import { randomUUID } from 'node:crypto'
import type { Call, ModelRequest } from '../../support/model'

export const choreId = (number: number): string => number.toString(16).padStart(8, '0')

/** The id comes late, since a task's notice quotes the start of its dependencies' prompts. */
export const chore = (id: string, after: string[] = []) => ({
  id,
  after,
  prompt: `${'There is one file to write, and the model knows which. '.repeat(3)}This is chore-${id}.`,
  check: `test -s ${id}.txt`,
})

/** One agent's go at a task, as the model saw it. */
export interface Run {
  task: string
  /** What it wrote to the task's file. No other run has the same. */
  mark: string
  /** From the name of the branch that it was on. */
  attempt: number
  /** The marks in its dependencies' files. */
  found: string[]
}

/** Two replies for each task: a command, and then its last words. */
export function doChore({ messages }: ModelRequest, after: (id: string) => string[], runs: Run[]): Call | string {
  const sent = JSON.stringify(messages)
  const task = /This is chore-(\w{8})/.exec(sent)?.[1] ?? ''
  const [, mark, attempt, found = ''] = /wrote=([\w-]{36}) on=\S+-(\d+) found=([\w,-]*);/.exec(sent) ?? []
  if (mark) {
    runs.push({ task, mark, attempt: Number(attempt), found: found.split(',').filter(Boolean) })
    return 'Written.'
  }
  const files = after(task).map((id) => `${id}.txt`)
  const report = `wrote=$(cat ${task}.txt) on=$(git branch --show-current) found=$(cat /dev/null ${files.join(' ')} | tr '\\n' ,);`
  return { name: 'Bash', input: { command: `echo ${randomUUID()} > ${task}.txt; echo "${report}"` } }
}
