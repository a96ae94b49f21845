export const hasher = (): Bun.CryptoHasher => new Bun.CryptoHasher('sha256')

export const digest = (data: Uint8Array | string): string => Bun.CryptoHasher.hash('sha256', data, 'hex')
