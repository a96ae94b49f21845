/** What is around every view. */
import { useContext, useEffect, useState } from 'preact/hooks'
import { count } from '../../../core/text'
import { taskOf } from '../../board/asker'
import type { Standing } from './net/connection'
import { useAction, useFrames } from './net/hooks'
import { request, url } from './net/request'
import { focusContent, Problem } from './parts/basics'
import { Shared } from './shared'
import { TABS, type Tab } from './views'

function usePlace() {
  const [hash, setHash] = useState(location.hash)
  useEffect(() => {
    const follow = () => setHash(location.hash)
    addEventListener('hashchange', follow)
    return () => removeEventListener('hashchange', follow)
  }, [])
  useEffect(focusContent, [hash])
  // No dot and no slash, so that an item cannot steer a request to another route.
  const [, path, item] = /^#\/(\w+)(?:\/([\w-]+))?$/.exec(hash) ?? []
  return { tab: TABS.find((tab) => tab.path === path) ?? TABS[0], item }
}

const useNone = () => 0

function TabLink({ tab: { path, label, useCount = useNone }, isCurrent }: { tab: Tab; isCurrent: boolean }) {
  const waiting = useCount()
  return (
    <a href={`#/${path}`} aria-current={isCurrent ? 'page' : undefined}>
      {label} {waiting > 0 && <span class="tag">{waiting}</span>}
    </a>
  )
}

function placeOf(session: string): string {
  const task = taskOf(session)
  return task ? url`#/board/${task}` : url`#/sessions/${session}`
}

function Notices({ item }: { item: string | undefined }) {
  const { approvals } = useContext(Shared)
  const [alert, setAlert] = useState<string>()
  useFrames((frame) => frame.type === 'alert' && setAlert(frame.text))
  useEffect(() => {
    document.title = approvals.length > 0 ? `(${approvals.length}) Latigo` : 'Latigo'
  }, [approvals.length])
  const elsewhere = approvals.filter(({ session }) => (taskOf(session) ?? session) !== item)
  return (
    <div aria-live="polite">
      {elsewhere[0] && (
        <p class="banner">
          <a href={placeOf(elsewhere[0].session)}>{count(elsewhere.length, 'approval')} waiting for you</a>
        </p>
      )}
      {alert && (
        <p class="banner row">
          <a class="grows clipped" href="#/health">
            {alert}
          </a>
          <button type="button" onClick={() => setAlert(undefined)}>
            Dismiss
          </button>
        </p>
      )}
    </div>
  )
}

export function Frame({ standing, retry }: { standing: Standing; retry(): void }) {
  const { tab, item } = usePlace()
  const leaving = useAction()
  async function signOut(): Promise<void> {
    await request('POST', '/sign-out')
    sessionStorage.clear()
    location.reload()
  }
  return (
    <>
      <button type="button" class="unseen" onClick={focusContent}>
        Skip to the content
      </button>
      <header class="bar">
        <span class="brand">
          <img src="/icon.svg" alt="" width="20" height="20" />
          Latigo
        </span>
        <nav aria-label="Views">
          {TABS.map((each) => (
            <TabLink key={each.path} tab={each} isCurrent={each === tab} />
          ))}
        </nav>
        <small role="status" aria-label="Connection" class={standing === 'connected' ? 'dot good' : 'dot busy wary'}>
          {standing}
        </small>
        <button type="button" onClick={() => leaving.run(signOut)}>
          Sign out
        </button>
      </header>
      <Problem text={leaving.problem} />
      {standing === 'reconnecting' && (
        <p class="banner row">
          <span class="grows">The connection is lost. This page will catch up when it is back.</span>
          <button type="button" onClick={retry}>
            Try now
          </button>
        </p>
      )}
      <Notices item={item} />
      <main>
        <tab.View item={item} />
      </main>
    </>
  )
}
