/** The sandbox mounts paths and knows no patterns, so what a pattern covers is looked up before each command. */
import { readdir } from 'node:fs/promises'

const KERNEL_FOLDERS = /^\/(proc|sys|dev)(\/|$)/

interface Search {
  depth: number
  /** A folder that matches is not entered. Nor is a link. */
  matches(path: string, name: string): boolean
  skips?(name: string): boolean
}

export async function findBelow(folder: string, search: Search): Promise<string[]> {
  if (search.depth === 0 || KERNEL_FOLDERS.test(folder)) return []
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => [])
  const found: string[] = []
  const deeper: Promise<string[]>[] = []
  for (const entry of entries) {
    const path = `${folder === '/' ? '' : folder}/${entry.name}`
    if (search.matches(path, entry.name)) found.push(path)
    else if (entry.isDirectory() && !search.skips?.(entry.name))
      deeper.push(findBelow(path, { ...search, depth: search.depth - 1 }))
  }
  return [found, ...(await Promise.all(deeper))].flat()
}
