import { useContext, useState } from 'preact/hooks'
import type { Frame, Session } from '../../../http/shapes'
import { Chat } from '../chat/chat'
import { NewChat } from '../chat/new-chat'
import { changeOf, useLoaded } from '../net/hooks'
import { url } from '../net/request'
import { Listed } from '../parts/basics'
import { Shared } from '../shared'
import { Time } from '../text/format'

const isNews = (frame: Frame) =>
  frame.type === 'activity' || changeOf('sessions')(frame) || (frame.type === 'event' && frame.event.kind === 'user')

function Row({ session, isCurrent }: { session: Session; isCurrent: boolean }) {
  const { id, title, agent, source, isWorking, updated, snippets } = session
  const isAsking = useContext(Shared).approvals.some((approval) => approval.session === id)
  return (
    <li>
      <a href={url`#/sessions/${id}`} aria-current={isCurrent ? 'page' : undefined}>
        <span class="clipped">{title}</span>
        {snippets[0] && <small class="dim snippet">{snippets[0]}</small>}
        <small class="dim">
          {isAsking ? (
            <span class="dot wary">needs approval</span>
          ) : (
            isWorking && <span class="dot busy good">working</span>
          )}
          <span class="grows clipped">{[agent, source !== 'api' && source].filter(Boolean).join(' · ')}</span>
          <Time at={updated} />
        </small>
      </a>
    </li>
  )
}

/** On a phone, the list and a session take turns at the screen. */
export function Sessions({ item }: { item: string | undefined }) {
  const [search, setSearch] = useState('')
  const sessions = useLoaded<Session[]>(search.trim() ? url`/api/sessions?q=${search}` : '/api/sessions', isNews)
  return (
    <>
      <nav class={item ? 'sessions is-behind' : 'sessions'} aria-label="Sessions">
        <div class="row">
          <input
            type="search"
            class="grows"
            aria-label="Search sessions"
            placeholder="Search"
            maxLength={500}
            onInput={({ currentTarget }) => setSearch(currentTarget.value)}
          />
          <a class="button" href="#/sessions/new">
            New session
          </a>
        </div>
        <Listed list={sessions} ifEmpty={search ? 'Nothing matches.' : 'No sessions yet.'}>
          {(all) => (
            <ul class="bare">
              {all.map((session) => (
                <Row key={session.id} session={session} isCurrent={session.id === item} />
              ))}
            </ul>
          )}
        </Listed>
      </nav>
      {item && item !== 'new' ? <Chat key={item} id={item} /> : <NewChat />}
    </>
  )
}
