/** `/api/pairings`. */

import * as z from 'zod/mini'
import { Pairing as ShownPairing } from '../http/shapes'
import { type Route, route } from '../route'
import { approvePairing, listPairings, type Pairing, type Register, revokePairing } from './pairing'

const shown = ({ chat, time, ...rest }: Pairing) => ({ ...rest, time: new Date(time).toISOString() })

export function pairingRoutes(register: Register, onChange: () => void): Route[] {
  function changed(pairing: Pairing | undefined) {
    onChange()
    return pairing && shown(pairing)
  }
  return [
    route({
      method: 'GET',
      path: '/pairings',
      summary: 'List the requests to pair, and the people who are paired',
      needs: 'admin',
      reply: z.array(ShownPairing),
      handle: () => listPairings(register).map(shown),
    }),
    route({
      method: 'POST',
      path: '/pairings/:code/approve',
      summary: 'Let the holder of this code write in private',
      needs: 'admin',
      reply: ShownPairing,
      handle: ({ params: { code = '' } }) => changed(approvePairing(register, code)),
    }),
    route({
      method: 'DELETE',
      path: '/pairings/:account/:id',
      summary: 'Refuse a request, or end a pairing',
      needs: 'admin',
      reply: ShownPairing,
      handle: ({ params: { account = '', id = '' } }) => changed(revokePairing(register, account, id)),
    }),
  ]
}
