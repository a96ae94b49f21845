/** Picks, from a transcript's tree of records, the conversation that was last carried on. */
import type { Link, Survey } from './survey'

/** From the root to the latest leaf, through every compaction. Rewinds leave other branches, which are dead. */
export function latestBranch({ links, leaf }: Survey): Link[] {
  const boundaryByTail = new Map(
    [...links.values()].flatMap((link) => (link.preserved ? [[link.preserved.tail, link]] : [])),
  )
  const branch = new Set<Link>()

  function parentOf(link: Link): Link | undefined {
    if (!link.parent && link.role !== 'boundary') return undefined
    // A child of the last preserved message carries on after that compaction, and not before it.
    const boundary = link.parent ? boundaryByTail.get(link.parent) : undefined
    const isAfterBoundary = boundary && boundary.start < link.start && !branch.has(boundary)
    const anchor = isAfterBoundary ? links.get(boundary.preserved?.anchor ?? '') : undefined
    // A parent that is lost, or that closes a cycle, gives way to the record ahead in the file.
    return [anchor, links.get(link.parent ?? ''), link.previous].find((each) => each && !branch.has(each))
  }

  for (let link = leaf; link; link = parentOf(link)) branch.add(link)
  return [...branch].reverse()
}

/** The earlier records that stay in the model's context after this boundary, in order. */
export function preservedLinks({ preserved }: Link, links: Survey['links']): Link[] {
  if (!preserved) return []
  if (preserved.uuids.length > 0) return preserved.uuids.flatMap((uuid) => links.get(uuid) ?? [])
  const segment = new Set<Link>()
  for (let link = links.get(preserved.tail ?? ''); link && !segment.has(link); link = links.get(link.parent ?? '')) {
    segment.add(link)
    if (link.uuid === preserved.head) return [...segment].reverse()
  }
  return []
}
