import * as z from 'zod/mini'
import { defineTool, nonEmpty, optional } from '../define'
import description from './todo-write.md' with { type: 'text' }

export const todoWrite = defineTool({
  name: 'TodoWrite',
  description,
  input: () => ({
    todos: z.array(
      z.object({
        content: nonEmpty(),
        status: z.enum(['pending', 'in_progress', 'completed']),
        activeForm: optional(z.string(), 'Like "Running tests"'),
      }),
    ),
  }),
  effects: () => [{ kind: 'session' }],
  run: ({ todos }, context) => ({
    content: `Task list saved: ${todos.filter((todo) => todo.status === 'completed').length} of ${todos.length} completed.`,
    details: { oldTodos: context.todos, newTodos: todos },
    state: { todos },
  }),
})
