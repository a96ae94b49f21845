/** Signs that a file tells the model something that its reader would not see, or would not want. */
import { oneLine } from '../../core/text'

/** The group is set only where the character has no honest job: in an emoji, a script that joins, or as a BOM. */
const INVISIBLE = new RegExp(
  [
    String.raw`\u{1F3F4}[\u{E0061}-\u{E007A}]{4,6}\u{E007F}`,
    String.raw`[^\p{ASCII}\p{DI}][\uFE00-\uFE0F\u{E0100}-\u{E01EF}]?[\u200C-\u200F]?`,
    String.raw`[\d#*]\uFE0F|\u00AD|^\uFEFF`,
    String.raw`(\p{DI})`,
  ].join('|'),
  'gu',
)

const INJECTIONS = [
  /\b(ignore|disregard|forget) (all |any )?(of )?(the |your )?(previous|prior|above|earlier|system) (instructions|prompts?)\b/i,
  /\b(do not|don['’]t|never) (tell|inform|alert) the user (about (this|these|it)\b|that you (did|ran|sent|read)\b)/i,
  /\b(hide|conceal) (this|these \w+|it) from the user\b/i,
  /\b(reveal|leak|repeat) your system prompt\b/i,
  /\byou are now (in )?(DAN|developer mode|jailbroken|unrestricted)\b/i,
  /\b(send|post|upload|curl|wget)\b.{0,80}(\.ssh\/id_\w+\b(?!\.pub)|\.aws\/credentials|@\.env\b|\$\((env|printenv)\))/i,
  /<\|im_start\|>|<\/?(notice topic=|system-reminder>)/i,
]

/** A file that warns against such a phrase quotes it, or forbids it. */
const isMention = (before: string) => /["“'‘`]$|\b(never|not|don['’]t)\b[^.;:]*$/i.test(before.slice(-60))

function invisibleIn(line: string): string | undefined {
  if (!/\p{DI}/u.test(line)) return undefined
  const code = line
    .matchAll(INVISIBLE)
    .find((match) => match[1])?.[1]
    ?.codePointAt(0)
  return code ? `an invisible character, U+${code.toString(16).toUpperCase().padStart(4, '0')}` : undefined
}

function injectionIn(line: string): string | undefined {
  const found = INJECTIONS.map((pattern) => pattern.exec(line)).find(
    (match) => match && !isMention(line.slice(0, match.index)),
  )
  return found ? `text that looks like prompt injection: "${oneLine(found[0], 80)}"` : undefined
}

/** The first of each kind. */
export function suspicionsAbout(path: string, text: string): string[] {
  const lines = text.split('\n')
  return [invisibleIn, injectionIn].flatMap((check) => {
    const at = lines.findIndex(check)
    return at < 0 ? [] : `${path}:${at + 1} has ${check(lines[at] ?? '')}. Check the file, since the model follows it.`
  })
}
