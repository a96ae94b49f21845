import { useEffect, useState } from 'preact/hooks'
import { messageOf } from '../../../../core/errors'
import { oneLine } from '../../../../core/text'
import type { Reversal, Transcript, Undo } from '../../../http/shapes'
import { useAction } from '../net/hooks'
import { request, url } from '../net/request'
import { Dialog, Problem } from '../parts/basics'
import { Diffs } from '../text/diff'
import { Exact } from '../text/exact'

export type Direction = 'Undo' | 'Redo'

function Choices({ transcript, onChange }: { transcript: Transcript; onChange(choices: Undo): void }) {
  const prompts = transcript.blocks.filter((block) => block.type === 'prompt').reverse()
  function read(form: HTMLFormElement): void {
    const data = new FormData(form)
    const only = (['files', 'conversation'] as const).find((name) => name === data.get('only'))
    onChange({ to: Number(data.get('to')) || undefined, only, uncertain: data.has('uncertain') })
  }
  return (
    <form class="fields" onChange={({ currentTarget }) => read(currentTarget)}>
      <label>
        Go back
        <select name="to">
          <option value="">One turn</option>
          {prompts.map(({ number, text }) => (
            <option key={number} value={number}>
              Before {number}: {oneLine(text, 50)}
            </option>
          ))}
        </select>
      </label>
      <label>
        Take back
        <select name="only">
          <option value="">The files and the conversation</option>
          <option value="files">Only the files</option>
          <option value="conversation">Only the conversation</option>
        </select>
      </label>
      <label class="wide ticks">
        <input type="checkbox" name="uncertain" /> Also changes that may be my own
      </label>
    </form>
  )
}

/** Only what has been previewed can be applied: the gateway refuses a `confirm` that the disk has outdated. */
export function ReversalDialog(props: { direction: Direction; transcript: Transcript; onClose(): void }) {
  const { direction, transcript, onClose } = props
  const path = url`/api/sessions/${transcript.id}/${direction.toLowerCase()}`
  const [choices, setChoices] = useState<Undo>({})
  const [{ preview, problem }, setShown] = useState<{ preview?: Reversal; problem?: string }>({})
  const action = useAction()
  useEffect(() => {
    let isCurrent = true
    setShown({})
    request<Reversal>('POST', path, choices).then(
      (preview) => isCurrent && setShown({ preview }),
      (error) => isCurrent && setShown({ problem: messageOf(error) }),
    )
    return () => {
      isCurrent = false
    }
  }, [path, choices])

  async function apply(confirm: string): Promise<void> {
    const done = await request<Reversal>('POST', path, { ...choices, confirm }).catch((error) => {
      setChoices({ ...choices })
      throw error
    })
    if (done.isApplied && done.problems.length === 0) onClose()
    else setShown({ preview: done })
  }

  return (
    <Dialog title={direction} onClose={onClose}>
      {direction === 'Undo' && !preview?.isApplied && <Choices transcript={transcript} onChange={setChoices} />}
      <p class="plain" role="status">
        {preview && <Exact text={preview.lines.join('\n')} />}
      </p>
      {preview && <Diffs diffs={preview.diffs} />}
      <Problem text={problem ?? action.problem ?? preview?.problems.join('\n')} />
      <div class="row ends">
        <button type="button" onClick={onClose}>
          {preview?.isApplied ? 'Close' : 'Cancel'}
        </button>
        {preview && !preview.isApplied && (
          <button
            type="button"
            class="primary"
            aria-disabled={action.isBusy}
            onClick={() => action.run(() => apply(preview.confirm))}
          >
            {direction}
          </button>
        )}
      </div>
    </Dialog>
  )
}
