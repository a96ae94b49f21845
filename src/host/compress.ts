export const compress = (text: string): Buffer => Bun.zstdCompressSync(text, { level: 1 })

export const decompress = (bytes: Uint8Array): string => Bun.zstdDecompressSync(bytes).toString()
