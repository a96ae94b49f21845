import { sendFailure } from '../../../core/channel'
import { formatBytes } from '../../../core/text'

const DOWNLOAD_MS = 120_000

/** Only from `origins`, and without following a redirect, so that a token in the request goes nowhere else. */
export async function download(
  address: string,
  { origins, limit, headers = {} }: { origins: string[]; limit: number; headers?: Record<string, string> },
): Promise<Uint8Array> {
  if (!origins.includes(URL.parse(address)?.origin ?? '')) throw new Error("It is not on the service's own file host.")
  const response = await fetch(address, { headers, redirect: 'manual', signal: AbortSignal.timeout(DOWNLOAD_MS) })
  if (!response.ok) {
    await response.body?.cancel()
    throw new Error(`The file host answered ${response.status}.`)
  }
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of response.body ?? []) {
    size += chunk.length
    if (size > limit) throw new Error(`It is larger than the limit of ${formatBytes(limit)}.`)
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

export function refuseUnsendable({ name, bytes }: { name: string; bytes: Uint8Array }, limit: number): void {
  if (bytes.length > 0 && bytes.length <= limit) return
  const why = bytes.length === 0 ? 'is empty' : `is larger than the limit of ${formatBytes(limit)}`
  throw sendFailure(`${name} ${why}.`, { isPermanent: true })
}
