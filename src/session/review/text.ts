/** A checkpointed file as text that turns back into the same bytes. */
import { decodeText, encodeText, type TextFile } from '../../host/text-file'
import type { File, State, Store } from '../undo/reverse'

export interface Texts {
  /** One for each state. Where nothing was there, it is empty. */
  texts: string[]
  /** A piece of one of them, for people. */
  readable(text: string): string
  save(text: string, mode: number): File
}

/** Anything but UTF-16 is taken byte for byte, so that a changed encoding or byte order mark is a change like any other. */
function read(bytes: Buffer | undefined): TextFile | undefined {
  const file = bytes && decodeText(bytes)
  if (!bytes || !file || file.encoding.startsWith('utf-16')) return file
  return { text: bytes.toString('latin1'), encoding: 'legacy', bom: false }
}

/** Undefined unless each is text or absent, and their lines can be mixed. */
export function textsOf(states: readonly State[], store: Store): Texts | undefined {
  const files = states.map((state) => state && read(store.load(state)))
  const form = files.find((file) => file)
  if (!form || states.some((state, i) => state && files[i]?.encoding !== form.encoding)) return undefined
  return {
    texts: files.map((file) => file?.text ?? ''),
    readable: (text) => (form.encoding === 'legacy' ? Buffer.from(text, 'latin1').toString() : text),
    save(text, mode) {
      const bytes = encodeText({ ...form, text })
      return { type: 'file', mode, size: bytes.length, content: store.save(bytes) }
    },
  }
}
