/** A running language server: what edits broke, and answers to questions. */
import { formatDuration } from '../../core/text'
import { within } from '../../tools/within'
import type { Launch } from './connection'
import { type Document, openDocuments } from './documents'
import { newProblems, type Problem } from './problems'

const BASELINE_MS = 15_000
const REQUEST_MS = 30_000
/** For a server that has let two waits in a row pass. */
const SHORT_WAIT_MS = 500

/** A text is undefined where there is no such file. */
export interface FileEdit {
  path: string
  before: string | undefined
  after: string | undefined
}

export interface News {
  path: string
  problems: Problem[]
}

export type Ask = (method: string, params?: object) => Promise<unknown>

export interface Client {
  /** The new errors that are in within `waitMs`. It never rejects. */
  edited(edits: FileEdit[], waitMs: number, signal: AbortSignal): Promise<News[]>
  /** Opens the file, for requests about it. */
  about(path: string, text: string, signal: AbortSignal): Promise<Ask>
  close(): void
}

/** `onLate` gets the new errors of edited files that come when no edit is waiting. */
export function startClient(launch: Launch, onLate: (news: News) => void): Client {
  const documents = openDocuments(launch, tellLate)
  const { connection, open } = documents
  const { ended } = connection
  let queue: Promise<unknown> = documents.ready.catch(() => {})
  let [waiting, misses] = [0, 0]

  /** One at a time, since an edit has the server look at a file's earlier text first. */
  function inTurn<Value>(work: () => Value | Promise<Value>): Promise<Value> {
    const mine = queue.then(() => {
      ended.throwIfAborted()
      return work()
    })
    queue = mine.catch(() => {})
    return mine
  }

  function takeNews(document: Document | undefined): News[] {
    if (!document?.isChecked || !document.known) return []
    const problems = newProblems(document.errors, document.known)
    document.known = document.errors
    return problems.length > 0 ? [{ path: document.path, problems }] : []
  }

  function tellLate(): void {
    if (waiting === 0 && !ended.aborted) for (const news of [...open.values()].flatMap(takeNews)) onLate(news)
  }

  async function learnOldErrors({ path, before }: FileEdit): Promise<void> {
    const earlier = open.get(path)
    if (before === undefined || (earlier?.known && earlier.text === before)) return
    const document = documents.set(path, before)
    document.known = undefined
    await within(BASELINE_MS, document.checked.promise, ended)
    document.known = document.errors
  }

  async function send(edits: FileEdit[]): Promise<Promise<void>[]> {
    documents.catchUp(edits.map(({ path }) => path))
    await Promise.all(edits.filter(({ after }) => after !== undefined).map(learnOldErrors))
    return edits.flatMap(({ path, before, after }) => {
      if (after === undefined) {
        documents.close(path)
        documents.saved(path, 3)
        return []
      }
      const document = documents.set(path, after)
      document.known ??= []
      documents.saved(path, before === undefined ? 1 : 2)
      return document.checked.promise
    })
  }

  async function answered<Value>(pending: Promise<Value>, signal: AbortSignal): Promise<Value> {
    const answer = await within(
      REQUEST_MS,
      pending.then((value) => ({ value })),
      signal,
    )
    if (!answer) throw new Error(`The language server did not answer within ${formatDuration(REQUEST_MS)}.`)
    return answer.value
  }

  return {
    async edited(edits, waitMs, signal) {
      waiting++
      const checked = inTurn(() => send(edits)).then(
        (checks) => Promise.all(checks),
        () => undefined,
      )
      const patience = misses >= 2 ? Math.min(waitMs, SHORT_WAIT_MS) : waitMs
      const isInTime = await within(patience, checked, AbortSignal.any([signal, ended]))
      misses = isInTime ? 0 : misses + 1
      checked.then(() => {
        // It is slow and not silent, so the next edit may as well wait.
        if (!isInTime) misses = 0
      })
      waiting--
      const news = edits.flatMap(({ path }) => takeNews(open.get(path)))
      tellLate()
      return news
    },

    async about(path, text, signal) {
      const opened = inTurn(() => {
        documents.catchUp([])
        documents.set(path, text)
      })
      await answered(opened, signal)
      return (method, params) =>
        answered(connection.request(method, { textDocument: documents.idOf(path), ...params }), signal)
    },

    close: connection.close,
  }
}
