// Opens the board when told to, then finishes tasks until none is left, and prints those that it was given.
import { once } from 'node:events'
import { openBoard } from '../../src/jobs/board'

const [name = '', total] = process.argv.slice(2)
console.log('loaded')
await once(process.stdin, 'data')
const board = await openBoard(process.env)
console.log('open')
while ((await board.counts('repo')).done < Number(total)) {
  const claim = await board.claim('repo', name, 600)
  if (!claim) {
    await Bun.sleep(5)
    continue
  }
  const receipt = { filesChanged: [], checks: [], editedAfterLastCheck: false }
  const work = { branch: name, commit: 'c', start: 's', summary: '', receipt, changedTests: [], diff: '' }
  const isAccepted = await board.settle(claim.lease, { as: 'done', work })
  console.log(`${claim.task.id} ${isAccepted} ${claim.dependencies.every(({ state }) => state === 'done')}`)
}
await board.close()
process.stdin.destroy()
