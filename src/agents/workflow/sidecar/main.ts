/** A program of its own, so that no script can hold up Latigo, and any can be killed. It answers each order once. */
import type { Order } from '../wire'
import { loadMachine } from './machine'

function serve(): void {
  let machine: Awaited<ReturnType<typeof loadMachine>> | undefined
  process.on('disconnect', () => process.exit())
  process.on('message', async (order: Order) => {
    if ('program' in order) machine = await loadMachine(order.program, order.cpuSeconds)
    process.send?.('program' in order ? machine?.start() : machine?.settle(order))
  })
}

serve()
