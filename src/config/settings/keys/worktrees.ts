import * as z from 'zod/mini'
import { list, text, value } from './key'

export const WORKTREES_KEYS = {
  'worktree.baseRef': value(
    z.enum(['head', 'fresh']),
    'What a new worktree starts from: `head`, the default, or `fresh`, for `origin/HEAD` as last fetched.',
  ),
  'worktree.symlinkDirectories': list(text, 'Folders of the checkout, such as `node_modules`, that worktrees link to.'),
  'worktree.sparsePaths': list(text, 'The only folders to check out in a worktree.'),
}
