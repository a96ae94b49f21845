/** The message that holds a session's unfinished reply. It is stored, so that a reply after a crash replaces it too. */
import type { Store } from '../../host/store'

export const draftOf = (store: Store, session: string): string | undefined =>
  store.query<{ id: string }>('SELECT id FROM drafts WHERE session = ?', session)[0]?.id

export const keepDraft = (store: Store, session: string, id: string): void =>
  void store.query('INSERT OR REPLACE INTO drafts VALUES (?, ?)', session, id)

export const forgetDraft = (store: Store, session: string): void =>
  void store.query('DELETE FROM drafts WHERE session = ?', session)
