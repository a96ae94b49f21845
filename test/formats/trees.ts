// A checkpoint's tree record names its folder, and is stored compressed, under its hash. So an archive holds its text,
// with a mark wherever the hash was, and both are made again for the folder that it is unpacked in.
import { createHash } from 'node:crypto'
import { zstdCompressSync, zstdDecompressSync } from 'node:zlib'

const STORED = /X'(\w{64})', X'(28B52FFD\w+)'/
const WRITTEN_OUT = /X'(\{\{tree \d+\}\})', zstd\('(.*)'\)(?=\);$)/m

export function unfoldTrees(archive: string, number = 1): string {
  const [row, hash = '', hex = ''] = STORED.exec(archive) ?? []
  if (!row) return archive
  const mark = `{{tree ${number}}}`
  const text = archive.replace(row, () => `X'${mark}', zstd('${zstdDecompressSync(Buffer.from(hex, 'hex'))}')`)
  // Its children are written out first, since they name it.
  return unfoldTrees(text, number + 1).replaceAll(hash.toLowerCase(), mark)
}

/** A record comes after its parent, whose hash it needs. */
export function foldTrees(archive: string): string {
  const [row, mark = '', json = ''] = WRITTEN_OUT.exec(archive) ?? []
  if (!row) return archive
  const bytes = zstdCompressSync(json)
  const text = archive.replace(row, () => `X'${mark}', X'${bytes.toString('hex')}'`)
  return foldTrees(text.replaceAll(mark, createHash('sha256').update(bytes).digest('hex')))
}
