/** The one way that the editing tools open a file and save it. */
import { readFileSync } from 'node:fs'
import { messageOf } from '../../core/errors'
import { masksIn } from '../../core/mask'
import { formatBytes } from '../../core/text'
import type { Hunk, ToolContext, ToolOutput, View } from '../../core/tool'
import { digest } from '../../host/digest'
import { locate, realPath } from '../../host/paths'
import { decodeText, encodeText, type TextFile } from '../../host/text-file'
import { createFile, replaceFile } from '../../host/write-file'
import { statFile } from '../files'

const MAX_BYTES = 32_000_000

export interface Target {
  /** As the model named it. It may be a link. */
  path: string
  real: string
  existing?: TextFile & {
    bytes: Buffer
    /** How it stands to what the model last saw of it. */
    seen: 'current' | 'stale' | 'never'
  }
}

export function openTarget(filePath: string, context: ToolContext): Target {
  const path = locate(filePath, context)
  if (filePath.endsWith('/')) throw new Error(`${filePath} names a folder, not a file.`)
  const real = realPath(path)
  const stats = statFile(real)
  if (!stats) return { path, real }
  if (stats.size > MAX_BYTES)
    throw new Error(`${path} is ${formatBytes(stats.size)}, and files over ${formatBytes(MAX_BYTES)} cannot be edited.`)
  const bytes = context.unsaved?.get(real) ?? readFileSync(real)
  const file = decodeText(bytes)
  if (!file) throw new Error(`${path} is a binary file, and cannot be edited as text.`)
  const lastSeen = context.seen.get(real)
  const seen = lastSeen === undefined ? 'never' : lastSeen === digest(bytes) ? 'current' : 'stale'
  return { path, real, existing: { ...file, bytes, seen } }
}

/** Without the file's real encoding, only ASCII can be matched or written without damaging it. */
export function requireEncodable({ path, existing }: Target, ...texts: string[]): void {
  if (existing?.encoding === 'legacy' && texts.some((text) => /\P{ASCII}/u.test(text)))
    throw new Error(
      `${path} is not UTF-8, so only ASCII text can be matched or written in it. Nothing was changed. Keep to ASCII, or convert the file first, as with iconv.`,
    )
}

/** The model sees keys masked, so what it copies from a file would put the mask in the key's place. */
function requireNoNewMask({ path, existing }: Target, text: string): void {
  const masks = masksIn(text)
  if (masks.length === 0) return
  const before = masksIn(existing?.text ?? '')
  const times = (mask: string, among: string[]) => among.filter((each) => each === mask).length
  const added = [...new Set(masks)].find((mask) => times(mask, masks) > times(mask, before))
  if (added)
    throw new Error(
      `${path} was not changed: ${added} only stands for a key that is hidden from you, and writing it would put those words in the key's place. Edit the text around the key without quoting it, or ask the user to make the change.`,
    )
}

export const withoutCR = (text: string): string => text.replaceAll('\r\n', '\n')

/** Throws for a text that `saveTarget` would refuse, so that nobody is asked to approve it. */
export async function diffOf(target: Target, text: string): Promise<Extract<View, { type: 'diff' }>> {
  const { path, existing } = target
  requireNoNewMask(target, text)
  const { hunksBetween } = await import('../../host/hunks')
  return { type: 'diff', path, hunks: hunksBetween(withoutCR(existing?.text ?? ''), withoutCR(text)) }
}

/** In the file's own encoding. */
export function bytesFor(target: Target, text: string): Buffer {
  requireNoNewMask(target, text)
  return encodeText({ encoding: 'utf-8', bom: false, ...target.existing, text })
}

export function store({ path, real, existing }: Target, bytes: Buffer): void {
  try {
    if (existing) replaceFile(real, bytes, existing.bytes)
    else createFile(real, bytes)
  } catch (error) {
    // The system's message may name a temporary file, or no file at all.
    throw new Error(`${path} could not be written: ${messageOf(error).replace(/^E[A-Z]+: ([^,]+).*/s, '$1.')}`)
  }
}

/** `isWhole` says that the model wrote all of the new text, and so knows it. */
export async function saveTarget(
  target: Target,
  text: string,
  isWhole: boolean,
): Promise<{ hunks: Hunk[] } & Pick<ToolOutput, 'view' | 'state'>> {
  const { real, existing } = target
  const bytes = bytesFor(target, text)
  // Written before anything is awaited, so that nothing else in this process can come between read and write.
  store(target, bytes)
  const view = await diffOf(target, text)
  const isKnown = isWhole || existing?.seen === 'current'
  return { hunks: view.hunks, view, ...(isKnown && { state: { seen: { [real]: digest(bytes) } } }) }
}
