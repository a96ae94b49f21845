import { writeFileSync } from 'node:fs'
import { type Command, Option } from 'commander'
import { codeOf, messageOf, UserError } from '../../../core/errors'
import { inert } from '../../../core/inert'
import { loadSessions } from '../../../runtime'
import { permissionRequest } from '../../options'
import type { Context } from '../index'

interface Flags {
  format?: 'markdown' | 'html'
  output?: string
  force?: true
  child?: string
}

/** As private as the log, until its owner shares it. */
function save(path: string, text: string, mayReplace: boolean): void {
  try {
    writeFileSync(path, text, { flag: mayReplace ? 'w' : 'wx', mode: 0o600 })
  } catch (error) {
    if (codeOf(error) === 'EEXIST') throw new UserError(`${path} already exists. To replace it, add --force.`)
    throw new UserError(`Cannot write ${path}: ${messageOf(error)}`)
  }
}

export function addExport(sessions: Command, { out, managedFolders }: Context): void {
  sessions
    .command('export')
    .description('write a session as Markdown, or as one HTML page')
    .argument('[session]', "its id or name; by default, this folder's latest")
    .addOption(new Option('--format <format>', 'by default, html for an .html file').choices(['markdown', 'html']))
    .option('-o, --output <file>', 'write to this file, and not to standard output')
    .option('--child <agent>', 'write one of its agents, by id or name')
    .option('--force', 'replace the file if it exists')
    .action(async (key: string | undefined, { format, output, force, child }: Flags) => {
      const { maskedTranscriptOf, toHtml, toMarkdown } = await loadSessions()
      const isHtml = format ? format === 'html' : /\.html?$/i.test(output ?? '')
      const transcript = await maskedTranscriptOf(permissionRequest({}, managedFolders), key, child)
      const text = inert((isHtml ? toHtml : toMarkdown)(transcript))
      if (output === undefined) return out(text)
      save(output, text, !!force)
      out(`Wrote ${inert(output)}. It holds all that the tools read, so look it over before you share it.\n`)
    })
}
