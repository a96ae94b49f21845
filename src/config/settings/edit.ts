/** Edits JSON text in place. `jsonc-parser`'s own edits drop or move nearby comments, and trip on trailing commas. */
import { applyEdits, createScanner, findNodeAtLocation, type JSONPath, type Node, parseTree } from 'jsonc-parser'

const endOf = (node: Node) => node.offset + node.length

function nodeAt(text: string, path: JSONPath): Node | undefined {
  const root = parseTree(text)
  return root && findNodeAtLocation(root, path)
}

function commaAfter(text: string, node: Node | undefined): number | undefined {
  if (!node) return undefined
  const scanner = createScanner(text, true)
  scanner.setPosition(endOf(node))
  scanner.scan()
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined
}

const lineStart = (text: string, offset: number) => text.slice(0, offset).lastIndexOf('\n') + 1
const indentAt = (text: string, offset: number) => /^[ \t]*/.exec(text.slice(lineStart(text, offset)))?.[0] ?? ''

/** Adds a last property or item, laid out like its neighbours. */
function append(text: string, parent: Node, name: string | number, value: unknown): string {
  const [last, close] = [parent.children?.at(-1), endOf(parent) - 1]
  const label = parent.type === 'array' ? '' : `${JSON.stringify(name)}: `
  if (last && !text.slice(parent.offset, last.offset).includes('\n'))
    return applyEdits(text, [{ offset: endOf(last), length: 0, content: `, ${label}${JSON.stringify(value)}` }])

  const [eol, step] = [text.includes('\r\n') ? '\r\n' : '\n', /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ']
  const outer = indentAt(text, parent.offset)
  const newLine = eol + (last ? indentAt(text, last.offset) : outer + step)
  const hasComma = commaAfter(text, last) !== undefined
  const line = newLine + label + JSON.stringify(value, null, step).replaceAll('\n', newLine) + (hasComma ? ',' : '')
  // After any comments, which belong to what was there.
  const at = text.slice(0, close).trimEnd().length
  const before = last && !hasComma ? `${text.slice(0, endOf(last))},${text.slice(endOf(last), at)}` : text.slice(0, at)
  return before + line + (text.slice(at, close).includes('\n') ? text.slice(at) : eol + outer + text.slice(close))
}

/** Whatever exists along `path` must be an object, or a list for a number. An index past the end adds an item. */
export function put(text: string, path: JSONPath, value: unknown): string {
  const [node, name, above] = [nodeAt(text, path), path.at(-1), path.slice(0, -1)]
  if (node) return applyEdits(text, [{ offset: node.offset, length: node.length, content: JSON.stringify(value) }])
  // The file is empty, or all comments.
  if (name === undefined) return `${text.replace(/[^\n]$/, '$&\n')}${JSON.stringify(value, null, 2)}\n`
  const parent = nodeAt(text, above)
  return parent ? append(text, parent, name, value) : put(text, above, { [name]: value })
}

export function remove(text: string, path: JSONPath): string {
  const value = nodeAt(text, path)
  const node = value?.parent?.type === 'property' ? value.parent : value
  if (!node) return text
  const siblings = node.parent?.children ?? []
  const comma = commaAfter(text, node) ?? commaAfter(text, siblings[siblings.indexOf(node) - 1])
  const part = (from: number, to: number) =>
    comma !== undefined && comma >= from && comma < to
      ? text.slice(from, comma) + text.slice(comma + 1, to)
      : text.slice(from, to)
  const [head, tail] = [part(0, node.offset), part(endOf(node), text.length)]
  const isAlone = /\n[ \t]*$/.test(head) && /^[ \t]*\r?\n/.test(tail)
  if (isAlone) return head.replace(/[ \t]*$/, '') + tail.replace(/^[ \t]*\r?\n/, '')
  return comma !== undefined && comma < node.offset ? head.replace(/ +$/, '') + tail : head + tail.replace(/^ +/, '')
}
