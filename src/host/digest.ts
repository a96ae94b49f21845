export const hasher = (): Bun.CryptoHasher => new Bun.CryptoHasher('sha256')

export const digest = (data: Uint8Array | string): string => hasher().update(data).digest('hex')
