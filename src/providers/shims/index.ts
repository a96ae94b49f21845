/** What stands in, on any protocol, for what a model or its server lacks. */
import type { Prompt, Provider } from '../../core/model'
import type { Connection } from '../endpoint'
import { withoutImages } from './images'
import { refusingNonsense } from './nonsense'
import { patient } from './patience'
import { callsAsText, noticingTextCalls, readingTextCalls } from './text-calls'
import { noticingTruncation } from './truncation'

/** The prompt as this model can take it. */
export function promptShaper({ model }: Connection): (prompt: Prompt) => Prompt {
  const steps = [
    ...(model.images === false ? [withoutImages()] : []),
    ...(model.toolCalls === 'text' ? [callsAsText()] : []),
  ]
  return (prompt) => steps.reduce((shaped, step) => step(shaped), prompt)
}

export function shimmed(adapter: Provider, connection: Connection): Provider {
  const { model, endpoint } = connection
  const bare = refusingNonsense(adapter, connection)
  const watched = endpoint.isLocal ? patient(noticingTruncation(bare, connection), model) : bare
  const shape = promptShaper(connection)
  const shaped: Provider = (prompt, signal) => watched(shape(prompt), signal)
  return model.toolCalls === 'text' ? readingTextCalls(shaped) : noticingTextCalls(shaped, model)
}
