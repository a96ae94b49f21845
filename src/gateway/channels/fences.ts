/** Finds Markdown's fenced code. */

export interface Fence {
  /** Its first line, and what closes it. */
  opener: string
  marker: string
  /** Where the first line starts, and the line after it. */
  start: number
  bodyStart: number
  /** Where the closing line starts and ends. Without one, both are the text's end. */
  bodyEnd: number
  end: number
}

/** The bounds leave room for code in a part that has to repeat the line. */
const FENCE_LINE = /(?<=^|\n) {0,12}(`{3,12}|~{3,12})(?![`~])([^`\n]{0,60})(?:\n|$)/g

export function fencesIn(text: string): Fence[] {
  const fences: Fence[] = []
  let open: Fence | undefined
  for (const { 0: line, 1: marker = '', 2: info = '', index } of text.matchAll(FENCE_LINE)) {
    const after = index + line.length
    if (!open) {
      open = { opener: line.trimEnd(), marker, start: index, bodyStart: after, bodyEnd: text.length, end: text.length }
      fences.push(open)
    } else if (marker.startsWith(open.marker) && !info.trim()) {
      Object.assign(open, { bodyEnd: index, end: after })
      open = undefined
    }
  }
  return fences
}

export function withoutFenceLines(text: string): string {
  let [kept, from] = ['', 0]
  for (const { start, bodyStart, bodyEnd, end } of fencesIn(text)) {
    kept += text.slice(from, start) + text.slice(bodyStart, bodyEnd)
    from = end
  }
  return kept + text.slice(from)
}
