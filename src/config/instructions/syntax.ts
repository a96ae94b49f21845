/** What has a meaning in an instruction file's text: comments, imports and a rule's `paths`. */
import { isObject } from '../../core/content'
import { offsetsOutsideCode, parseYaml } from '../../host/document'

/** Only those that start a line, as in Markdown. One that never ends stays, or it would take the rest with it. */
export function withoutComments(text: string): string {
  let [kept, from] = ['', 0]
  for (const start of offsetsOutsideCode(text, /<!--(?<=^[ \t]*<!--)/gm)) {
    if (start < from) continue
    const end = text.indexOf('-->', start)
    if (end < 0) break
    kept += text.slice(from, start)
    from = end + (/^-->[ \t]*\n/.exec(text.slice(end, end + 1000))?.[0].length ?? 3)
  }
  return kept + text.slice(from)
}

export function importsIn(text: string): string[] {
  const names = offsetsOutsideCode(text, /(?<=^|[\s(*])@(?=\S)/g).map((at) => {
    const [word = ''] = /^(?:\\ |[^\s#])*/.exec(text.slice(at + 1, at + 1000)) ?? []
    return word.replaceAll('\\ ', ' ').replace(/[.,;:!?)*]+$/, '')
  })
  return [...new Set(names)].filter(Boolean)
}

/** Empty for a rule that always applies. Throws if the header cannot be understood. */
export function pathsIn(header: string): string[] {
  if (!/^paths *:/m.test(header)) return []
  // People leave globs unquoted, and YAML takes a leading `*` or `{` for its own syntax.
  const quoted = header.replace(
    /^(paths *: *|[ \t]*- +)([*{!].*?)(?: +#.*)?$/gm,
    (_, lead, glob) => lead + JSON.stringify(glob),
  )
  const fields = parseYaml(quoted)
  return [(isObject(fields) && fields.paths) || []].flat().flatMap((value) => {
    if (typeof value !== 'string') throw new Error('paths must be a list of patterns')
    return (value.match(/(?:\{[^}]*\}|[^,])+/g) ?? []).map((glob) => glob.trim()).filter(Boolean)
  })
}
