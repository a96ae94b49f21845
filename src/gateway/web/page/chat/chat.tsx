import { useState } from 'preact/hooks'
import { request, url } from '../net/request'
import { Problem } from '../parts/basics'
import { ApprovalCard } from './approval'
import { Blocks } from './blocks'
import { Composer } from './composer'
import { Feed } from './feed'
import { Heading } from './heading'
import { type Direction, ReversalDialog } from './reversal'
import { useChat } from './use-chat'

const DIRECTIONS: Direction[] = ['Undo', 'Redo']

export function Chat({ id }: { id: string }) {
  const { transcript, live, approvals, lastReply } = useChat(id)
  const { data, problem } = transcript
  const [direction, setDirection] = useState<Direction>()
  const doing = approvals.length > 0 ? 'Waiting for your approval' : (live.doing ?? 'Working')
  const model = data?.facts.find(([name]) => name === 'Model')?.[1]
  const about = [data?.agent, model, data?.cwd].filter(Boolean).join(' · ')
  return (
    <div class="chat">
      <Heading title={data?.title ?? 'Session'} about={about}>
        {DIRECTIONS.map((name) => (
          <button key={name} type="button" aria-haspopup="dialog" onClick={() => setDirection(name)}>
            {name}
          </button>
        ))}
      </Heading>
      <Feed>
        {data && <Blocks transcript={data} live={live} />}
        {approvals.map((approval) => (
          <ApprovalCard key={approval.id} approval={approval} />
        ))}
        <Problem text={problem} />
      </Feed>
      {/* A reply is read out once, whole, and not as it streams. */}
      <p class="unseen" aria-live="polite">
        {lastReply}
      </p>
      <Composer
        place={id}
        send={(message) => request('POST', url`/api/sessions/${id}/messages`, message)}
        interrupt={data?.isWorking ? () => request('POST', url`/api/sessions/${id}/interrupt`) : undefined}
      >
        <p role="status" class="clipped dim">
          {data?.isWorking && <span class="dot busy">{doing}</span>}
          {data && !data.isWorking && !data.isOwners && 'Others can read this session.'}
        </p>
      </Composer>
      {direction && data && (
        <ReversalDialog direction={direction} transcript={data} onClose={() => setDirection(undefined)} />
      )}
    </div>
  )
}
