/** Settles what the rules leave open: by the classifier in auto mode, then by a hook or the user. With nobody to ask, the answer is no. */

import type { Ask, Grant, Question } from '../../core/permission'
import type { Seats } from '../../core/seats'
import type { Turn } from '../../loop/ports'
import type { Classify } from './classifier'
import type { Gate } from './index'

interface Parts {
  gate: Gate
  ask: Ask | undefined
  /** Whoever asks holds it until their grants apply, so that the agents of a session ask one at a time. */
  floor: Seats
  classify: Classify
  interrupt(): void
  /** Nobody could resume a child's call. */
  mayDefer: boolean
}

function unattended({ reason, suggestions }: Question): string {
  const flag = suggestions.map((rule) => (/^\w+$/.test(rule) ? rule : `'${rule.replaceAll("'", `'\\''`)}'`)).join(' ')
  return `${reason}. That needs approval, and nobody is there to give it${flag && `; --allowedTools ${flag} would allow it`}`
}

function describe(grant: Grant): string {
  if (grant.kind === 'mode') return `chose ${grant.mode} mode`
  const verb = { add: 'added', remove: 'removed', replace: 'left only' }[grant.action ?? 'add']
  return `${verb} ${grant.kind === 'rules' ? `the ${grant.behavior} rule ${grant.rules.join(', ')}` : grant.folders.join(', ')} (${grant.scope})`
}

export const settler =
  ({ gate, ask, floor, classify, interrupt, mayDefer }: Parts): Turn['settle'] =>
  async (asked, verdict, signal, deputy, isMoot) => {
    const classified = verdict === 'classify' ? await classify(asked, signal) : undefined
    if (classified?.verdict === 'deny') await deputy?.onBlocked(classified.reason)
    if (classified && classified.verdict !== 'ask')
      return { decision: { verdict: classified.verdict, reason: classified.reason } }
    const question = classified ? { ...asked, reason: classified.reason, findings: [] } : asked
    if (signal.aborted) return { decision: { verdict: 'deny', reason: 'the turn was interrupted first' } }
    if (gate.policy().neverAsk)
      return {
        decision: { verdict: 'deny', reason: `${question.reason}, and denyInsteadOfPrompting denies what would ask` },
      }
    const standIn = await deputy?.answer(question)
    using seat = floor.seat()
    const hasWaited = !standIn && ask && (await seat.take(signal))
    if (signal.aborted) return { decision: { verdict: 'deny', reason: 'the turn was interrupted first' } }
    if (hasWaited && isMoot?.())
      return { decision: { verdict: 'allow', reason: "the user's answer to another agent allowed it" } }
    const answer = standIn ?? (await ask?.(question, signal))
    if (!answer) return { decision: { verdict: 'deny', reason: unattended(question) } }
    if (answer.verdict === 'defer')
      return { decision: { verdict: 'deny', reason: 'the answer is still to come' }, isDeferred: mayDefer }
    if (answer.verdict === 'deny') {
      if (answer.interrupt) interrupt()
      return {
        decision: {
          verdict: 'deny',
          reason: answer.message
            ? `${standIn ? 'a PermissionRequest hook denied it' : 'it was not approved'}: ${answer.message.replace(/\.$/, '')}`
            : 'the user declined',
        },
      }
    }
    const grants = answer.grants ?? []
    for (const grant of grants) await gate.grant(grant)
    return {
      decision: {
        verdict: 'allow',
        reason: [`${standIn ? 'a PermissionRequest hook' : 'the user'} approved it`, ...grants.map(describe)].join(
          ', and ',
        ),
      },
      input: answer.input,
    }
  }
