import type { ComponentChildren } from 'preact'
import { useState } from 'preact/hooks'
import type { Approval } from '../../http/shapes'
import { follow, type Live } from './chat/live'
import { Frame } from './frame'
import { connect, type Standing } from './net/connection'
import { Frames, useFrames, useLoaded } from './net/hooks'
import { Problem } from './parts/basics'
import { Shared } from './shared'

export function SignedOut({ problem }: { problem?: string | undefined }) {
  return (
    <main>
      <div class="door stack">
        <img src="/icon.svg" alt="" width="40" height="40" />
        <h1>You are signed out</h1>
        <Problem text={problem} />
        <p>Run this where the gateway runs, and open the link that it prints. A link works once.</p>
        <pre class="code">latigo gateway link</pre>
      </div>
    </main>
  )
}

function Sharing({ children }: { children: ComponentChildren }) {
  const [lives] = useState(() => new Map<string, Live>())
  const approvals = useLoaded<Approval[]>('/api/approvals', ({ type }) => type === 'approval')
  useFrames((frame) => follow(lives, frame))
  return <Shared.Provider value={{ lives, approvals: approvals.data ?? [] }}>{children}</Shared.Provider>
}

export function App() {
  const [standing, setStanding] = useState<Standing>('connecting')
  const [connection] = useState(() => connect(setStanding))
  if (standing === 'signed out') return <SignedOut />
  return (
    <Frames.Provider value={connection.listen}>
      <Sharing>
        <Frame standing={standing} retry={connection.retry} />
      </Sharing>
    </Frames.Provider>
  )
}
