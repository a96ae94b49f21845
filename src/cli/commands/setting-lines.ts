import { escaped } from '../../core/inert'
import type { ShownSetting } from '../../runtime'

const NOTES = { applied: '', overridden: ' [overridden]', skipped: ' [skipped: the folder is not trusted]' }

export function settingLines(settings: readonly ShownSetting[]): string {
  const left = ({ key, value }: ShownSetting) => escaped(`${key} = ${JSON.stringify(value)}`)
  const width = settings.reduce((most, each) => Math.max(most, Math.min(left(each).length, 50)), 0)
  return settings
    .map((each) => `${left(each).padEnd(width)}  ${each.layer}: ${escaped(each.file)}${NOTES[each.status]}\n`)
    .join('')
}
