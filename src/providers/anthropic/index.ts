/** Anthropic Messages, on Anthropic's server or one that imitates it. */
import { BaseAnthropic } from '@anthropic-ai/sdk'
import type { Provider } from '../../core/model'
import { anthropicRoot, type Connection } from '../endpoint'
import { type Platform, providerOn } from './messages'

export { requestEncoder } from './request'

/** With no key it sends none. The SDK would look for an Anthropic login on the machine, and send that. */
class Client extends BaseAnthropic {
  protected override _shouldResolveDefaultCredentials(): boolean {
    return false
  }

  protected override validateHeaders(): void {}
}

export function connect(connection: Connection): Provider {
  const { apiKey = null, authToken, isOfficial } = connection.endpoint
  const open: Platform['open'] = (options) =>
    new Client({
      ...options,
      baseURL: anthropicRoot(connection.endpoint),
      ...(authToken ? { authToken, apiKey: null } : { apiKey, authToken: null }),
      // The SDK sends a bearer token only, and many compatible servers read this header alone.
      defaultHeaders: { ...options.defaultHeaders, ...(apiKey && !isOfficial && { 'x-api-key': apiKey }) },
    })
  return providerOn({ open, takesBytes: true }, connection)
}
