/** HMAC-SHA256 for webhooks: by the Standard Webhooks specification in both directions, and GitHub's way inwards. */
import { createHmac, timingSafeEqual } from 'node:crypto'

const TOLERANCE_SECONDS = 300

function standardMac(secret: string, id: string, timestamp: string, body: Uint8Array | string): Buffer {
  const key = secret.startsWith('whsec_') ? Buffer.from(secret.slice('whsec_'.length), 'base64') : secret
  return createHmac('sha256', key).update(`${id}.${timestamp}.`).update(body).digest()
}

export function standardHeaders(id: string, body: string, secret: string | undefined, now: number) {
  const timestamp = String(Math.floor(now / 1000))
  const signature = secret && `v1,${standardMac(secret, id, timestamp, body).toString('base64')}`
  return { 'webhook-id': id, 'webhook-timestamp': timestamp, ...(signature && { 'webhook-signature': signature }) }
}

const isSame = (given: Buffer, expected: Buffer) => given.length === expected.length && timingSafeEqual(given, expected)

const MISMATCH = { refusal: 'The signature does not match the body and the secret.' }

/** A request that shares a mark with an earlier one is that one again. Marks are made only of what is signed. */
export function verify(
  secret: string,
  headers: Headers,
  body: Uint8Array,
  now: number,
): { marks: string[] } | { refusal: string } {
  const github = headers.get('x-hub-signature-256')
  if (github !== null) {
    const mac = createHmac('sha256', secret).update(body).digest('hex')
    return isSame(Buffer.from(github.toLowerCase()), Buffer.from(`sha256=${mac}`)) ? { marks: [mac] } : MISMATCH
  }
  const [id, timestamp, signatures] = ['id', 'timestamp', 'signature'].map((name) => headers.get(`webhook-${name}`))
  if (!id || !timestamp || !signatures)
    return {
      refusal: 'It is not signed. Send X-Hub-Signature-256, or webhook-id, webhook-timestamp and webhook-signature.',
    }
  const mac = standardMac(secret, id, timestamp, body)
  const expected = Buffer.from(`v1,${mac.toString('base64')}`)
  if (!signatures.split(' ').some((each) => isSame(Buffer.from(each), expected))) return MISMATCH
  if (!/^\d+$/.test(timestamp) || Math.abs(now / 1000 - Number(timestamp)) > TOLERANCE_SECONDS)
    return { refusal: `webhook-timestamp must be in seconds, and within ${TOLERANCE_SECONDS} of now.` }
  // With the MAC, or the same bytes could come once more under GitHub's header.
  return { marks: [`id ${id}`, mac.toString('hex')] }
}
