import { useState } from 'preact/hooks'
import type { Created, NewMessage } from '../../../http/shapes'
import { request, url } from '../net/request'
import { AgentChoice } from '../parts/agent-choice'
import { Composer } from './composer'
import { Heading } from './heading'

export function NewChat() {
  const [agent, setAgent] = useState<string>()
  async function send(message: NewMessage): Promise<void> {
    const { id } = await request<Created>('POST', '/api/sessions', { agent, message })
    location.hash = url`/sessions/${id}`
  }
  return (
    <div class="chat">
      <Heading title="New session" />
      <div class="feed welcome dim">
        <img src="/icon.svg" alt="" width="40" height="40" />
        <p>The agent works in its own folder, and carries on if you close this page.</p>
      </div>
      <Composer place="new" send={send}>
        <AgentChoice onPick={setAgent} />
      </Composer>
    </div>
  )
}
