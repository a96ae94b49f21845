/** How a setting is declared. */
import * as z from 'zod/mini'

export interface Key<Schema extends z.ZodMiniType = z.ZodMiniType> {
  /** For a list or a map, the schema of one item. */
  schema: Schema
  about: string
  /** Lists gather items from every layer. A map, like a single value, takes each name from the highest. */
  shape: 'value' | 'list' | 'map'
  /** What a folder may set before it is trusted: any value, or only these, which can only restrict. */
  untrusted?: 'any' | readonly unknown[]
  /** `personal` keys are never taken from a project's files, trusted or not. */
  from?: 'managed' | 'personal'
}

type Traits = Pick<Key, 'untrusted' | 'from'>

const key =
  <Shape extends Key['shape']>(shape: Shape) =>
  <Schema extends z.ZodMiniType>(schema: Schema, about: string, traits: Traits = {}) => ({
    schema,
    about,
    shape,
    ...traits,
  })

export const [value, list, map] = [key('value'), key('list'), key('map')]
export const [text, flag, port] = [
  z.string().check(z.minLength(1)),
  z.boolean(),
  z.int().check(z.gte(1), z.lte(65_535)),
]

export const ANY: Traits = { untrusted: 'any' }
export const IF_ON: Traits = { untrusted: [true, 'disable'] }
export const PERSONAL: Traits = { from: 'personal' }
