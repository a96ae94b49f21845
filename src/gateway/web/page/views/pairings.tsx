import type { Pairing } from '../../../http/shapes'
import { changeOf, useAction, useLoaded } from '../net/hooks'
import { request, url } from '../net/request'
import { focusContent, Listed, Problem, View } from '../parts/basics'
import { Exact } from '../text/exact'
import { Time } from '../text/format'

const usePairings = () => useLoaded<Pairing[]>('/api/pairings', changeOf('pairings'))

export const usePairingRequests = (): number => usePairings().data?.filter(({ code }) => code).length ?? 0

function Person({ pairing, onChange }: { pairing: Pairing; onChange(): void }) {
  const { service, account, id, name, code, time } = pairing
  const action = useAction()
  const act = (method: 'POST' | 'DELETE', path: string) => () =>
    action.run(() => request(method, path).then(onChange).then(focusContent))
  return (
    <li class="card stack">
      <div class="row">
        <div class="grows subject">
          <b>
            <Exact text={name} />
          </b>{' '}
          {code ? <code class="tag wary">{code}</code> : <span class="tag good">paired</span>}
          <p class="dim">
            {account === service ? service : `${service} (${account})`} · id <Exact text={id} /> · <Time at={time} />
          </p>
        </div>
        <div class="row">
          <button
            type="button"
            aria-disabled={action.isBusy}
            onClick={act('DELETE', url`/api/pairings/${account}/${id}`)}
          >
            {code ? 'Refuse' : 'Remove'}
          </button>
          {code && (
            <button
              type="button"
              class="primary"
              aria-disabled={action.isBusy}
              onClick={act('POST', url`/api/pairings/${code}/approve`)}
            >
              Approve
            </button>
          )}
        </div>
      </div>
      <Problem text={action.problem} />
    </li>
  )
}

export function Pairings() {
  const pairings = usePairings()
  return (
    <View title="Pairing">
      <p class="dim">
        Anyone can choose any name, so approve only a code that its sender has shown you. A paired person can write to
        an agent, and cannot approve its calls.
      </p>
      <Listed list={pairings} ifEmpty="Nobody has asked to pair.">
        {(all) => (
          <ul class="bare stack">
            {all.map((pairing) => (
              <Person key={`${pairing.account} ${pairing.id}`} pairing={pairing} onChange={pairings.reload} />
            ))}
          </ul>
        )}
      </Listed>
    </View>
  )
}
