import type { Adapter, ChannelHost, Incoming, Sender } from '../../../src/core/channel'
import { adapter as discord } from '../../../src/gateway/channels/discord'
import { adapter as slack } from '../../../src/gateway/channels/slack'
import { adapter as telegram } from '../../../src/gateway/channels/telegram'
import { afterThisTest } from '../../support/setup'
import { fakeDiscord } from './fakes/discord'
import { fakeSlack } from './fakes/slack'
import { fakeTelegram } from './fakes/telegram'

export const FAKES = { telegram: fakeTelegram, slack: fakeSlack, discord: fakeDiscord }
export type Service = keyof typeof FAKES
export const SERVICES = Object.keys(FAKES) as Service[]

const ADAPTERS: Record<Service, Adapter> = { telegram, slack, discord }

/** Starts an adapter with a host that only keeps records. */
export async function connect(
  service: Service,
  options: { apiUrl: string } & Record<string, any>,
  host: Partial<ChannelHost> = {},
) {
  if (!options.apiUrl.startsWith('http://127.0.0.1:')) throw new Error('A test may talk only to its own fake.')
  const seen = { heard: [] as Incoming[], presses: [] as [Sender, string][], failures: [] as Error[], beats: 0 }
  const channel = await ADAPTERS[service]({
    options,
    receive: async (message) => void seen.heard.push(message),
    press: async (sender, value) => `Press ${seen.presses.push([sender, value])} <counted>.`,
    beat: () => void seen.beats++,
    fail: (error) => void seen.failures.push(error as Error),
    ...host,
  })
  afterThisTest(() => channel.stop())
  return { channel: channel as Required<typeof channel>, seen }
}

export async function connected<Name extends Service>(service: Name, host?: Partial<ChannelHost>) {
  const fake = FAKES[service]() as ReturnType<(typeof FAKES)[Name]>
  return { fake, ...(await connect(service, fake.options, host)) }
}

export const failureOf = (attempt: Promise<unknown>): Promise<any> =>
  attempt.then(
    () => Promise.reject(new Error('It did not fail.')),
    (error) => error,
  )

/** Every byte value, so that any decoding as text shows. */
export const BYTES = Uint8Array.from({ length: 1024 }, (_, at) => at % 256)
