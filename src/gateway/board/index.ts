/** The work board: its routes, its news for the page, and its results and questions for a chat. */
import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '../../core/errors'
import { oneLine } from '../../core/text'
import { addressFrom } from '../automation/address'
import type { Gateway, Health, Part } from '../ports'
import { openFollower } from './follower'
import { linkTo } from './link'
import { openQuestions } from './questions'
import { boardRoutes } from './routes'

const CLOSE_MS = 2000

export function startBoard(gateway: Gateway): Part {
  const { bus, config, guard } = gateway
  const chat = addressFrom(config, config.board?.deliverTo)
  const link = linkTo(gateway.env)
  const follow = openFollower(gateway, chat)
  const questions = openQuestions(gateway, chat)
  let health: Health = { part: 'board', isWell: true, detail: 'connecting' }
  let round: Promise<void> | undefined
  let isStopped = false
  let costs = ''

  function announce(): void {
    link.outdate()
    bus.tell({ type: 'changed', list: 'board' })
  }

  async function look(): Promise<string> {
    const board = await link.board()
    // After a failure, the last round's work may be half done.
    const hasNews = (await follow(board)) || !health.isWell
    if (!board) return 'there is none yet'
    const running = await board.list({ states: ['running'] })
    // A cost grows without an event.
    const before = costs
    costs = running.map(({ costUsd }) => costUsd).join()
    if (hasNews || costs !== before) announce()
    if (hasNews || questions.hasAnswers()) await questions.reconcile(board)
    return `${board.isShared ? 'PostgreSQL' : 'SQLite'}, ${running.length} running`
  }

  async function watch(): Promise<void> {
    const wasWell = health.isWell
    try {
      health = { ...health, detail: await look(), isWell: true }
    } catch (error) {
      health = { ...health, detail: oneLine(messageOf(error), 300), isWell: false }
      if (!wasWell || isStopped) return
      announce()
      gateway.alert(`The board cannot be followed, and is tried again each second. ${health.detail}`)
    }
  }

  gateway.routes.push(...boardRoutes(gateway, link, announce))
  return {
    tick() {
      if (isStopped) return
      round ??= guard(watch).then(() => {
        round = undefined
      })
    },
    health: () => [health],
    async stop() {
      isStopped = true
      // A database that does not answer must not hold up the end.
      await Promise.race([Promise.resolve(round).then(link.close), sleep(CLOSE_MS, undefined, { ref: false })])
    },
  }
}
