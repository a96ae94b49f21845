import type { ScriptView } from '../../core/view'
import { highlight } from '../text/highlight'
import { wrap, wrapText } from '../text/layout'
import { type Drawing, span } from '../text/line'

/** Never folded, since any line may be the costly one. The numbers are those that its errors give. */
export const scriptDrawing =
  ({ script, notes }: ScriptView): Drawing =>
  (width) => {
    const lines = highlight(script.trimEnd(), 'javascript')
    const digits = String(lines.length).length
    return [
      ...lines.flatMap((line, at) => wrap(line, width, [span(`  ${String(at + 1).padStart(digits)} `, 'dim')])),
      ...notes.flatMap((note) => wrapText(note, width, ['warning'], [span('  ')])),
    ]
  }
