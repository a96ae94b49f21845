import { useState } from 'preact/hooks'
import { count } from '../../../../core/text'
import type { Approval, Call } from '../../../http/shapes'
import { useAction } from '../net/hooks'
import { request, url } from '../net/request'
import { focusContent, Problem } from '../parts/basics'
import { Diffs } from '../text/diff'
import { Code, Exact, hasHidden } from '../text/exact'
import { Time } from '../text/format'

const fieldsOf = (input: Call['input']) =>
  Object.entries(input)
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value, null, 2)}`)
    .join('\n')

/** The start of a long one may have scrolled out of sight, so the question says how much there is. */
function questionOf({ tool, diffs }: Call, command: string | undefined): string {
  const lines = command?.trimEnd().split('\n').length
  if (lines) return lines > 1 ? `Run the command above, all ${lines} lines?` : 'Run this command?'
  return diffs.length > 0 ? `Change ${count(diffs.length, 'file')} as above?` : `Allow this ${tool} call?`
}

interface Asking {
  call: Call
  expires?: string
  send(answer: { verdict: 'allow' | 'deny'; message?: string }): Promise<unknown>
}

export function ApprovalCard({ approval }: { approval: Approval }) {
  const path = url`/api/approvals/${approval.id}`
  return <QuestionCard call={approval} expires={approval.expires} send={(answer) => request('POST', path, answer)} />
}

/** Nothing here is cut or folded, since any part may be the one that matters. */
export function QuestionCard({ call, expires, send }: Asking) {
  const { tool, input, diffs, script, reason, cwd } = call
  const [message, setMessage] = useState('')
  const action = useAction()
  const { command: given, ...others } = input
  const command = tool === 'Bash' && typeof given === 'string' ? given : undefined
  // A diff stands for the fields that it was made from.
  const fields = diffs.length > 0 ? '' : fieldsOf(command === undefined ? input : others)
  const texts = [command, script, fields].flatMap((text) => text || [])
  const isDoubtful = [...texts, ...diffs.flatMap(({ path, lines }) => [path, ...lines])].some(hasHidden)
  const answer = (verdict: 'allow' | 'deny') =>
    action.run(async () => {
      await send({ verdict, ...(verdict === 'deny' && message && { message }) })
      focusContent()
    })
  // The second half of a double click could land on the next question.
  const allow = ({ detail }: MouseEvent) => detail < 2 && answer('allow')
  return (
    <section class="asks stack" aria-label="Approval">
      {texts.map((text) => (
        <Code key={text} text={text} />
      ))}
      <Diffs diffs={diffs} />
      <h2>{questionOf(call, command)}</h2>
      {isDoubtful && <p class="wary">It holds hidden characters, which are marked above by their numbers.</p>}
      <small class="dim">
        Asked because <Exact text={reason.replace(`\`${command}\`: `, '')} />. In <Exact text={cwd} />.
        {expires && (
          <>
            {' '}
            Denied if unanswered at <Time at={expires} />.
          </>
        )}
      </small>
      <form
        class="row"
        onSubmit={(event) => {
          event.preventDefault()
          void answer('deny')
        }}
      >
        <input
          class="grows"
          aria-label="What to do instead, if you deny it"
          placeholder="What to do instead"
          value={message}
          onInput={({ currentTarget }) => setMessage(currentTarget.value)}
        />
        <button type="submit" aria-disabled={action.isBusy}>
          Deny
        </button>
        <button type="button" class="primary" aria-disabled={action.isBusy} onClick={allow}>
          Allow
        </button>
      </form>
      <Problem text={action.problem} />
    </section>
  )
}
