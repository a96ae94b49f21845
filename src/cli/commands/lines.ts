import type { ShownSetting } from '../../runtime'

/** A file from an untrusted folder must not drive the terminal, or hide part of what it sets. */
export const visible = (text: string): string =>
  text.replace(/[\p{Cc}\p{Cf}]/gu, (char) => `\\u${char.codePointAt(0)?.toString(16).padStart(4, '0')}`)

const NOTES = { applied: '', overridden: ' [overridden]', skipped: ' [skipped: the folder is not trusted]' }

export function settingLines(settings: readonly ShownSetting[]): string {
  const left = ({ key, value }: ShownSetting) => visible(`${key} = ${JSON.stringify(value)}`)
  const width = settings.reduce((most, each) => Math.max(most, Math.min(left(each).length, 50)), 0)
  return settings
    .map((each) => `${left(each).padEnd(width)}  ${each.layer}: ${visible(each.file)}${NOTES[each.status]}\n`)
    .join('')
}
