/** One task, with all that is known of it. */
import type { Board, BoardTask, Work } from '../../core/board'
import { fullReceiptLines } from '../../core/receipt'
import { diffTitle } from '../../core/view'
import type { Diff } from '../http/shapes'
import { callView } from '../http/views'
import { cardOf, type Overview } from './overview'
import type { Task } from './shapes'

const MOST_RELATIVES = 200

/** Only the headers go to the parser, which would refuse a patch that has been cut. */
async function diffsOf(patch: string): Promise<Diff[]> {
  if (!patch) return []
  // In place of a patch that it could not make, a worker stores the cause.
  if (!patch.startsWith('diff --git ')) return [{ path: 'The diff is missing', lines: [`\\ ${patch}`] }]
  const { parsePatch } = await import('diff')
  return patch.split(/(?<=\n)(?=diff --git )/).map((file) => {
    const lines = file.replace(/\n$/, '').split(/\r?\n/)
    const start = lines.findIndex((line) => line.startsWith('@@'))
    const head = start < 0 ? lines : lines.slice(0, start)
    const [parsed] = parsePatch(head.filter((line) => !/^(---|\+\+\+)/.test(line)).join('\n'))
    const [from, path = head[0] ?? ''] = [parsed?.oldFileName, parsed?.newFileName].map((name) =>
      name?.replace(/^[ab]\//, ''),
    )
    const title = diffTitle({
      path,
      hunks: [],
      isDeleted: !!parsed?.isDelete,
      ...(parsed?.isRename && from && { movedFrom: from }),
    })
    // Without a hunk, as for a binary file or a new mode, git's own words say what changed.
    const notes = head.slice(1).filter((line) => /^(old mode|new mode|Binary)/.test(line) || start < 0)
    return { path: title, lines: [...notes.map((line) => `\\ ${line}`), ...lines.slice(head.length)] }
  })
}

const workView = async ({ commit, summary, receipt, changedTests, diff }: Work) => ({
  commit,
  summary,
  receipt: fullReceiptLines(receipt),
  changedTests,
  diffs: await diffsOf(diff),
  isDiffCut: diff.endsWith('…'),
})

export async function detailOf(board: Board, task: BoardTask, overview: Overview): Promise<Task> {
  const { id, prompt, reason, check, budgetUsd, branch, worker, parent, created, after, asked, state, work } = task
  const cards = (tasks: BoardTask[]) =>
    tasks
      .toSorted((a, b) => Number(a.state === 'done') - Number(b.state === 'done'))
      .slice(0, MOST_RELATIVES)
      .map((each) => cardOf(each, overview))
  const events = await board.events({ task: id })
  return {
    ...cardOf(task, overview),
    ...{ prompt, reason, check, budgetUsd, branch, worker, parent, created },
    dependencies: cards(after.flatMap((each) => overview.tasks.get(each) ?? [])),
    dependants: cards(overview.dependants.get(id) ?? []),
    question: state === 'waiting' && asked ? { id: asked.id, ...callView(asked.question) } : null,
    work: work && (await workView(work)),
    events: events.map(({ attempt, state, reason, worker, time }) => ({ attempt, state, reason, worker, time })),
  }
}
