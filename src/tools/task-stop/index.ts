import * as z from 'zod/mini'
import type { Tasks } from '../../core/tasks'
import type { Tool } from '../../core/tool'
import type { Jobs } from '../bash/jobs'
import { defineTool, optional } from '../define'
import description from './task-stop.md' with { type: 'text' }

async function stop(jobs: Jobs, tasks: Tasks, id: string): Promise<{ message: string; task_type: string }> {
  const task = tasks.running().find((each) => each.id === id || each.name === id)
  if (task) return { message: await task.stop(), task_type: task.type }
  const others = tasks.running().map((each) => each.id)
  const { outputFile } = await jobs.stop(id, others)
  return { message: `Stopped job ${id}. Its output is in ${outputFile}`, task_type: 'local_bash' }
}

export const taskStop = (jobs: Jobs, tasks: Tasks): Tool =>
  defineTool({
    name: 'TaskStop',
    aliases: ['KillShell'],
    description,
    input: () => ({ task_id: optional(z.string()), shell_id: optional(z.string(), 'Older name of task_id') }),
    effects: () => [{ kind: 'session' }],
    async run({ task_id, shell_id }) {
      const id = task_id || shell_id
      if (!id) throw new Error('Invalid input for TaskStop: task_id is required.')
      const stopped = await stop(jobs, tasks, id)
      return { content: stopped.message, details: { ...stopped, task_id: id } }
    },
  })
