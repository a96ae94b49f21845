/** The gateway as a whole: its agents, what waits for someone, what it has spent, and its health. */

import * as z from 'zod/mini'
import type { Spent } from '../../../core/ledger'
import { loadUsage } from '../../../runtime'
import { removeCopies } from '../../channels/send-file'
import { modelFaults } from '../../model-faults'
import { addressText } from '../../outbox'
import type { Gateway } from '../../ports'
import { type Route, route } from '../../route'
import { describeApi } from '../openapi'
import { Refusal } from '../refusal'
import { Agent, Alert, Answer, Approval, Done, Health, Letter, Me, Usage, UsageQuery } from '../shapes'
import { approvalView, iso } from '../views'

const spentView = ({ requests, usage, knownCost, unpriced }: Spent) => ({
  requests,
  tokens: usage,
  costUsd: knownCost,
  unpriced,
})

export function overviewRoutes(gateway: Gateway): Route[] {
  const { config, base, env, store, approvals, outbox, routes } = gateway

  /** Gives the reply as it was, if there is one. `change` is false for one that is not dead. */
  function changeDead(key: string, change: (key: string) => boolean) {
    const letter = outbox.get(key)
    if (letter && !change(key)) throw new Refusal(409, `That reply is ${letter.state}, and not dead.`)
    return letter
  }

  return [
    route({
      method: 'GET',
      path: '/me',
      summary: 'Name the credential, and its scope',
      needs: 'read',
      reply: Me,
      handle: ({ who }) => (who.kind === 'client' ? { name: who.name, scope: who.scope } : undefined),
    }),
    route({
      method: 'GET',
      path: '/agents',
      summary: 'List the agents',
      needs: 'read',
      reply: z.array(Agent),
      handle: () =>
        Object.entries(config.agents).map(([name, { model }]) => ({ name, model: model ?? base.model ?? null })),
    }),
    route({
      method: 'GET',
      path: '/approvals',
      summary: 'List the calls that wait for an answer',
      needs: 'approve',
      reply: z.array(Approval),
      handle: () => approvals.pending().map(approvalView),
    }),
    route({
      method: 'POST',
      path: '/approvals/:id',
      summary: 'Allow or deny a call, once',
      needs: 'approve',
      body: Answer,
      reply: Approval,
      handle: ({ who, params: { id = '' }, body }) =>
        approvals.get(id) && approvalView(approvals.answer(who, id, body.verdict, body.message)),
    }),
    route({
      method: 'GET',
      path: '/outbox',
      summary: 'List the replies that have not been delivered',
      needs: 'admin',
      reply: z.array(Letter),
      handle: () =>
        outbox.undelivered().map(({ key, address, body, state, attempts, problem, posted }) => ({
          key,
          to: addressText(address),
          text: body.text,
          state,
          attempts,
          problem,
          posted: iso(posted),
        })),
    }),
    route({
      method: 'POST',
      path: '/outbox/:key/retry',
      summary: 'Try a dead reply again',
      needs: 'admin',
      reply: Done,
      handle: ({ params: { key = '' } }) => changeDead(key, outbox.retry) && {},
    }),
    route({
      method: 'DELETE',
      path: '/outbox/:key',
      summary: 'Discard a dead reply',
      needs: 'admin',
      reply: Done,
      handle({ params: { key = '' } }) {
        const letter = changeDead(key, outbox.discard)
        if (!letter) return undefined
        removeCopies(env, letter)
        return {}
      },
    }),
    route({
      method: 'GET',
      path: '/alerts',
      summary: 'List the last hundred things that went wrong',
      needs: 'admin',
      reply: z.array(Alert),
      handle: () =>
        store
          .query<{ text: string; time: number }>('SELECT text, time FROM alerts ORDER BY rowid DESC LIMIT 100')
          .map(({ text, time }) => ({ text, time: iso(time) })),
    }),
    route({
      method: 'GET',
      path: '/usage',
      summary: "Sum what all sessions have spent, by the gateway's local day and by model",
      needs: 'read',
      query: UsageQuery,
      reply: Usage,
      async handle({ query }) {
        const { from, to, total, byDay, byModel, notes } = (await loadUsage()).usageOver(env, query.days)
        return {
          from,
          to,
          total: spentView(total),
          byDay: [...byDay]
            .map(([day, spent]) => ({ day, ...spentView(spent) }))
            .sort((a, b) => a.day.localeCompare(b.day)),
          byModel: [...byModel]
            .map(([model, spent]) => ({ model, ...spentView(spent) }))
            .sort((a, b) => b.costUsd - a.costUsd),
          notes,
        }
      },
    }),
    route({
      method: 'GET',
      path: '/health',
      summary: 'Report on each part',
      needs: 'read',
      reply: Health,
      async handle() {
        const parts = [...(await modelFaults(gateway)), ...gateway.health()]
        return { isWell: parts.every(({ isWell }) => isWell), parts }
      },
    }),
    route({
      method: 'GET',
      path: '/openapi.json',
      summary: 'Describe this API',
      needs: 'read',
      reply: z.looseObject({ openapi: z.string() }),
      handle: () => describeApi(routes),
    }),
  ]
}
