/** The files in which a command's shell says where it moved to, and how its checks ended. */
import { existsSync, lstatSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Report } from '../../core/receipt'

export const notesIn = (folder: string, serial: number): { cwdFile: string; reportFile: string } => ({
  cwdFile: join(folder, `.cwd-${serial}`),
  reportFile: join(folder, `.checks-${serial}`),
})

function takeFile(path: string): string | undefined {
  // A sandboxed command could leave a link or a pipe in its place.
  if (!lstatSync(path, { throwIfNoEntry: false })?.isFile()) return undefined
  const content = readFileSync(path, 'utf8')
  rmSync(path)
  return content
}

/** zsh names its working directory even if that has been deleted. */
export function takeFolder(file: string): string | undefined {
  const folder = takeFile(file)?.replace(/\n$/, '')
  return folder && existsSync(folder) ? folder : undefined
}

export const takeReports = (file: string): Report[] =>
  [...(takeFile(file) ?? '').matchAll(/(\d+) (\d+) ([^\0]*)\0/g)].map(([, probe, code, folder = '']) => ({
    probe: Number(probe),
    code: Number(code),
    folder,
  }))
