/** Takes an account's letters to its service, one part and one receipt at a time. */

import { readFileSync } from 'node:fs'
import { basename } from 'node:path'
import { type Channel, type Outgoing, type Place, sendFailure } from '../../core/channel'
import { messageOf } from '../../core/errors'
import type { Letter } from '../outbox'
import type { Carrier, Gateway } from '../ports'
import type { Account } from './account'
import { draftOf, forgetDraft } from './drafts'
import { buttonsFor, howToAnswer } from './question'
import { removeCopies } from './send-file'
import { split } from './split'

/** One call to the service, which gives a message's id. */
type Step = (channel: Channel) => Promise<string>

/** The message may have been deleted, or be too old to edit. */
async function rewrite(channel: Channel, place: Place, id: string | undefined, message: Outgoing, instead = message) {
  try {
    if (id && channel.edit) return await channel.edit(place, id, message).then(() => id)
  } catch (error) {
    if (!Object(error).isPermanent) throw error
  }
  return channel.send(place, instead)
}

function bytesOf(path: string): Uint8Array {
  try {
    return readFileSync(path)
  } catch (error) {
    throw sendFailure(messageOf(error), { isPermanent: true })
  }
}

export function carrierFor({ store, outbox, approvals, env }: Gateway, account: Account): Carrier {
  const partsOf = (text: string, channel: Channel) => [...split(account.masked(text), (part) => channel.fits(part))]

  /** The earlier letter's last part loses its buttons, and gains the new words if there is room. */
  function amendment({ key, body }: Letter, earlier: Letter, place: Place, channel: Channel): Step[] {
    const last = partsOf(earlier.body.text, channel).at(-1) ?? ''
    const alone = { key, text: body.text }
    const text = `${last.replace(howToAnswer(earlier.body.approval ?? ''), '').trimEnd()}\n\n${body.text}`.trim()
    const id = earlier.receipts.at(-1)
    if (channel.fits(text)) return [(live) => rewrite(live, place, id, { key, text }, alone)]
    return [(live) => rewrite(live, place, id, { key, text: last }), (live) => live.send(place, alone)]
  }

  function stepsOf(letter: Letter, place: Place, channel: Channel): Step[] {
    const { key, body } = letter
    const { text, session, approval, replaces, files = [] } = body
    const earlier = replaces && channel.edit && outbox.get(replaces)
    if (earlier && earlier.state === 'delivered') return amendment(letter, earlier, place, channel)
    const parts = partsOf(text, channel)
    const isReply = !approval && !replaces && files.length === 0
    const words = parts.map((part, index): Step => {
      const isAsking = approval && index === parts.length - 1 && approvals.get(approval)?.state === 'pending'
      const message = { key: `${key}/${index}`, text: part, ...(isAsking && { buttons: buttonsFor(approval) }) }
      if (index > 0 || !isReply || !session) return (live) => live.send(place, message)
      return async (live) => {
        const id = await rewrite(live, place, draftOf(store, session), message)
        forgetDraft(store, session)
        return id
      }
    })
    const uploads = files.map((path, index): Step => {
      const named = { key: `${key}/file/${index}`, name: basename(path) }
      return (live) =>
        live.sendFile?.(place, { ...named, bytes: bytesOf(path) }) ??
        Promise.reject(sendFailure(`${account.service} takes no files`, { isPermanent: true }))
    })
    return [...words, ...uploads]
  }

  return async (letter, onReceipt) => {
    if (!('account' in letter.address)) return
    const { account: _, ...place } = letter.address
    const steps = await account.use(async (channel) => stepsOf(letter, place, channel))
    for (const step of steps.slice(letter.receipts.length)) {
      const id = await account.speak(place, step)
      if (!id) throw new Error('the service gave it no id')
      onReceipt(String(id))
    }
    removeCopies(env, letter)
  }
}
