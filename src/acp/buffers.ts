/** Lets the file tools see what is unsaved in the editor, and keeps them from writing over it. */
import { readFileSync } from 'node:fs'
import { text } from '../core/content'
import { messageOf } from '../core/errors'
import { APPLY_PATCH } from '../core/patch'
import type { Tool, ToolContext } from '../core/tool'
import { digest } from '../host/digest'
import { realPath, statPath } from '../host/paths'
import { decodeText, encodeText } from '../host/text-file'
import { replaceFile } from '../host/write-file'
import { type Editor, Unanswered } from './editor'

const WRITERS = ['Edit', 'Write', 'NotebookEdit', APPLY_PATCH]
const MAX_BYTES = 4_000_000
const WAIT_MS = 10_000

interface Difference {
  path: string
  /** `behind` is a buffer that has not been reloaded yet. With `both`, the disk has changed too. */
  kind: 'unsaved' | 'behind' | 'both'
  disk: Buffer
  /** The buffer, as the file would hold it. */
  bytes: Buffer
  content: string
}

/** Editors differ on the byte order mark, on line ends and on the last of them. */
const plain = (content: string) => content.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n')
const gist = (content: string) => digest(plain(content).replace(/\n$/, ''))

/** Only UTF-8, since there is no telling how an editor decoded anything else. */
function onDisk(path: string) {
  const stats = statPath(path)
  if (!stats?.isFile() || stats.size > MAX_BYTES) return undefined
  const bytes = readFileSync(path)
  const file = decodeText(bytes)
  return file?.encoding === 'utf-8' ? { ...file, bytes } : undefined
}

/** `named` spells a real path as the editor knows it. */
export function openBuffers(editor: Editor, named: (path: string) => string) {
  /** What each file has held since its buffer last agreed with it. */
  const versions = new Map<string, Set<string>>()
  /** The files that the agent has changed since then. */
  const changed = new Set<string>()

  async function compare(path: string, signal: AbortSignal): Promise<Difference | undefined> {
    if (!onDisk(path)) return undefined
    // An editor refuses a file outside its project, of which it has no buffer.
    const reply = await editor.request('fs/read_text_file', { path: named(path) }, signal, WAIT_MS).catch((error) => {
      if (signal.aborted || error instanceof Unanswered) throw error
    })
    const file = onDisk(path)
    if (!file || typeof reply?.content !== 'string') return undefined
    const [{ content }, stored] = [reply, gist(file.text)]
    if (gist(content) === stored) {
      versions.set(path, new Set([stored]))
      changed.delete(path)
      return undefined
    }
    const held = (versions.get(path) ?? new Set<string>()).add(stored)
    versions.set(path, held)
    const ended = plain(content) + (file.text.endsWith('\n') && /[^\n]$/.test(content) ? '\n' : '')
    const bytes = encodeText({ ...file, text: file.text.includes('\r\n') ? ended.replaceAll('\n', '\r\n') : ended })
    const kind = held.has(gist(content)) ? 'behind' : changed.has(path) ? 'both' : 'unsaved'
    return { path, kind, disk: file.bytes, bytes, content }
  }

  async function differences(tool: Tool, input: unknown, context: ToolContext): Promise<Difference[]> {
    const paths = tool.effects(input, context).flatMap((effect) => ('path' in effect ? realPath(effect.path) : []))
    const found = await Promise.all([...new Set(paths)].map((path) => compare(path, context.signal)))
    return found.filter((each) => !!each)
  }

  const seeing = (context: ToolContext, found: Difference[]): ToolContext => ({
    ...context,
    unsaved: new Map(found.map(({ path, bytes }) => [path, bytes])),
  })

  const write = (path: string, content: string, signal: AbortSignal) =>
    editor.request('fs/write_text_file', { path: named(path), content }, signal, WAIT_MS)

  /** Throws where an edit could not keep them. */
  async function unsavedFor(tool: Tool, input: unknown, context: ToolContext): Promise<Difference[]> {
    const found = await differences(tool, input, context).catch((error) => {
      throw new Error(`Nothing was changed, since the file may have unsaved changes: ${messageOf(error)}.`)
    })
    for (const { path, kind } of found) {
      if (kind === 'both')
        throw new Error(
          `${path} has changed on disk, and the editor holds a different text. Nothing was changed. Ask the user to save or reload it.`,
        )
      if (kind === 'unsaved' && !editor.can.fs?.writeTextFile)
        throw new Error(`${path} has unsaved changes in the editor. Nothing was changed. Ask the user to save it.`)
    }
    return found.filter(({ kind }) => kind === 'unsaved')
  }

  const reader = (tool: Tool): Tool => ({
    ...tool,
    async run(input, context) {
      const found = (await differences(tool, input, context).catch(() => [])).filter(({ kind }) => kind !== 'behind')
      const output = await tool.run(input, seeing(context, found))
      if (found.length === 0) return output
      const content = typeof output.content === 'string' ? [text(output.content)] : output.content
      const note = "[This is the text in the user's editor. The file on disk, which commands see, differs.]"
      return { ...output, content: [...content, text(note)] }
    },
  })

  const writer = ({ preview, ...tool }: Tool): Tool => ({
    ...tool,
    ...(preview && {
      preview: async (input, context) => preview(input, seeing(context, await unsavedFor(tool, input, context))),
    }),
    // Saved ahead of the checkpoint, the user's changes stay theirs, and undo keeps them.
    async prepare(input, context) {
      const unsaved = await unsavedFor(tool, input, context)
      // An edit that would fail is no reason to save.
      if (unsaved.length > 0) await preview?.(input, seeing(context, unsaved))
      for (const { path, content, bytes, disk } of unsaved) {
        await write(path, content, context.signal).catch((error) => {
          throw new Error(`${path} has unsaved changes, which the editor did not save: ${messageOf(error)}.`)
        })
        // Some editors only set the buffer.
        if (readFileSync(path).equals(disk)) replaceFile(path, bytes, disk)
        versions.get(path)?.add(gist(content))
      }
    },
    async run(input, context) {
      const output = await tool.run(input, context)
      // The edit is made, whatever becomes of the buffer. One that is left behind is known for that.
      for (const { path, kind, disk } of await differences(tool, input, context).catch(() => []))
        if (kind !== 'behind') changed.add(path)
        else
          await write(path, disk.toString().replace(/^\uFEFF/, ''), context.signal)
            .then(() => compare(path, context.signal))
            .catch(() => {})
      return output
    },
  })

  return {
    wrap: (tool: Tool): Tool =>
      tool.name === 'Read' ? reader(tool) : WRITERS.includes(tool.name) ? writer(tool) : tool,
    /** For a file that a command or an undo has written, perhaps under a buffer that still holds the old text. */
    noteChange(path: string): void {
      const file = versions.has(path) && onDisk(path)
      if (!file || versions.get(path)?.size !== 1 || !versions.get(path)?.has(gist(file.text))) changed.add(path)
    },
  }
}
