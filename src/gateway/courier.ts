/** Empties the outbox. */
import type { SendFailure } from '../core/channel'
import { messageOf } from '../core/errors'
import { oneLine } from '../core/text'
import { addressText, type Letter } from './outbox'
import type { Gateway, Part } from './ports'

const FIRST_WAIT_MS = 1000
const LONGEST_WAIT_MS = 300_000
const GIVE_UP_MS = 24 * 3600_000

export function startCourier({ outbox, carriers, bus, alert, guard }: Gateway): Part {
  const underWay = new Map<string, Promise<void>>()
  /** Receipts that could not be stored. Without them, a full disk would have a letter sent again at every tick. */
  const unsaved = new Map<string, string[]>()
  let isStopped = false

  function fail({ key, address, body, attempts, posted }: Letter, error: unknown): void {
    const { isPermanent, retryAfterMs }: SendFailure = Object(error)
    const problem = oneLine(messageOf(error), 300)
    const isDead = isPermanent || Date.now() - posted > GIVE_UP_MS
    const due = Date.now() + (retryAfterMs || Math.min(FIRST_WAIT_MS * 2 ** attempts, LONGEST_WAIT_MS))
    outbox.update(key, { attempts: attempts + 1, problem, due, state: isDead ? 'dead' : 'waiting' })
    if (isDead && !body.isAlert)
      alert(`A message to ${addressText(address)} could not be delivered, and is kept as ${key}: ${problem}`)
  }

  async function deliver(letter: Letter): Promise<void> {
    const { key, address } = letter
    const receipts = unsaved.get(key) ?? letter.receipts
    function save(): void {
      unsaved.set(key, receipts)
      outbox.update(key, { receipts })
      unsaved.delete(key)
    }
    try {
      if (unsaved.has(key)) save()
      const carry = carriers.get('webhook' in address ? 'webhook' : `account ${address.account}`)
      if (!carry) return fail(letter, Object.assign(new Error('that channel is not set up'), { isPermanent: true }))
      await carry({ ...letter, receipts }, (id) => {
        receipts.push(id)
        save()
      })
      if (receipts.length === 0) throw new Error('the service gave it no id')
      outbox.update(key, { state: 'delivered', problem: null })
    } catch (error) {
      fail(letter, error)
    }
  }

  function sweep(): void {
    for (const letter of isStopped ? [] : outbox.heads()) {
      if (letter.due > Date.now() || underWay.has(letter.key)) continue
      const forget = () => void underWay.delete(letter.key)
      underWay.set(letter.key, guard(() => deliver(letter)).then(forget))
    }
  }

  // Later, since the letter's transaction may still be open.
  bus.listen((news) => news.type === 'changed' && news.list === 'outbox' && setImmediate(guard, sweep))
  return {
    tick: sweep,
    health() {
      const { dead = [], waiting = [] } = Object.groupBy(outbox.undelivered(), ({ state }) => state)
      const isWell = dead.length === 0 && waiting.every(({ attempts }) => attempts === 0)
      return [{ part: 'outbox', isWell, detail: `${waiting.length} waiting, ${dead.length} dead` }]
    },
    async finish() {
      for (sweep(); underWay.size > 0; sweep()) await Promise.all(underWay.values())
    },
    stop() {
      isStopped = true
    },
  }
}
