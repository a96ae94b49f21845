/** HTML's numbered entities, and the named ones that turn up in prose. Any other stays as it was written. */

const NAMED = new Map(
  `amp& lt< gt> quot" apos' nbsp\u00A0 ensp\u2002 emsp\u2003 thinsp\u2009 copy© reg® trade™ deg° sect§ para¶ micro\u00B5
  hellip… mdash— ndash– lsquo‘ rsquo’ ldquo“ rdquo” laquo« raquo» bull• middot· dagger† check✓ vert| ast* grave\`
  larr← rarr→ uarr↑ darr↓ harr↔ lArr⇐ rArr⇒ times× divide÷ minus− plusmn± le≤ ge≥ ne≠ asymp≈ infin∞
  euro€ pound£ yen¥ cent¢ aacuteá agraveà aumlä ccedilç eacuteé egraveè iacuteí ntildeñ oacuteó oumlö uacuteú uumlü szligß`
    .split(/[ \n]+/)
    .map((entry) => [entry.slice(0, -1), entry.slice(-1)]),
)

function numbered(digits: string): string {
  const code = Number(`0${digits}`)
  return code > 0 && code <= 0x10ffff ? String.fromCodePoint(code) : '\uFFFD'
}

export const decoded = (text: string): string =>
  text.replace(/&(?:#(\d{1,7}|x[\da-f]{1,6})|([a-z]+));/gi, (whole, digits?: string, name = '') =>
    digits ? numbered(digits) : (NAMED.get(name) ?? whole),
  )
