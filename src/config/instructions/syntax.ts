/** What has a meaning in an instruction file's text: comments, imports and a rule's `paths`. */
import { clip } from '../../core/text'
import { offsetsOutsideCode } from '../../host/document'
import { type Frontmatter, splitGlobs } from '../frontmatter'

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

/** What follows each `@` that starts a word. */
const afterEachAt = (text: string) =>
  offsetsOutsideCode(text, /(?<=^|[\s(*])@(?=\S)/g).map((at) => text.slice(at + 1, at + 1000))

export function importsIn(text: string): string[] {
  const names = afterEachAt(text).map((rest) => {
    const [word = '', quoted] = /^"([^"\n]+)"|^(?:\\ |[^\s#])*/.exec(rest) ?? []
    const name = word.replaceAll('\\ ', ' ').replace(/[.,;:!?)*]+$/, '')
    // Korean and Japanese put no space between a name and its particle.
    return quoted ?? name.replace(/(\.[a-z]\w*)[^\p{ASCII}\p{Script=Latin}\p{M}][^/.]*$/iu, '$1')
  })
  return [...new Set(names)].filter(Boolean)
}

/** What would be imports, if a space did not end a name. */
export const spacedImportsIn = (text: string): string[] =>
  afterEachAt(text).flatMap((rest) => /^[^\s"\\]+ [^\n@\\]*?\.md\b/.exec(rest.slice(0, 80))?.[0] ?? [])

const MAX_PATTERN = 1000
const count = (text: string, char: string) => text.split(char).length

/** Empty for a rule that always applies. Throws if they cannot be understood. */
export function pathsIn(header: Frontmatter): string[] {
  if (header.has('path') && !header.has('paths')) throw new Error('the field is named paths, not path')
  if (!header.text('paths')) return []
  const globs = header.list('paths', splitGlobs)
  // The remains of broken YAML would match nothing, and the rule would silently never apply.
  const broken = globs.find(
    (glob) => glob.length > MAX_PATTERN || count(glob, '[') !== count(glob, ']') || /^[-"'“‘]|^\* |["”]$|: /.test(glob),
  )
  const slip = globs.find((glob) => /\*\* |\\\*\*/.test(glob))
  if (slip) throw new Error(`in ${clip(slip, 60)}, put a comma between patterns, and / between folders`)
  if (broken) throw new Error(`paths must be a list of patterns, and ${clip(broken, 60)} is not one`)
  return globs
}
