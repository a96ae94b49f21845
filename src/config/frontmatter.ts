/** A Markdown file's frontmatter, which is empty if it has none, and the rest. */
export function splitHeader(text: string): { header: string; body: string } {
  const [whole = '', header = ''] = /^\s*---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/.exec(text) ?? []
  // Prose between two horizontal rules is no header.
  return /^[\w-]+ *:/m.test(header) ? { header, body: text.slice(whole.length) } : { header: '', body: text }
}
