import { useState } from 'preact/hooks'
import { count } from '../../../../core/text'
import type { Transcript } from '../../../http/shapes'
import { Code, Exact } from '../text/exact'
import { Markdown } from '../text/markdown'
import { Call, isOpenCall } from './call'
import type { Live } from './live'

const PAGE = 200

function toneOf(line: string): string | undefined {
  if (line.startsWith('Changed')) return undefined
  if (line.startsWith('Check failed')) return 'bad'
  return line.startsWith('Check passed') && !line.includes('before later edits') ? 'good' : 'wary'
}

export function Receipt({ lines }: { lines: string[] }) {
  return (
    <ul class="bare receipt" aria-label="Receipt">
      {lines.map((line) => (
        <li key={line} class={toneOf(line)}>
          <Exact text={line} />
        </li>
      ))}
    </ul>
  )
}

function Prompt({ text, isWaiting = false }: { text: string; isWaiting?: boolean }) {
  return (
    <div class="said">
      <span class="unseen">Prompt: </span>
      <p class="plain" dir="auto">
        {text}
      </p>
      {isWaiting && <small class="dim">Waits for the agent's next step</small>}
    </div>
  )
}

type Shown = Pick<Transcript, 'blocks' | 'waiting' | 'cwd' | 'isWorking'>

export function Blocks({ transcript, live }: { transcript: Shown; live: Live }) {
  const { blocks, waiting, cwd, isWorking } = transcript
  const [start, setStart] = useState(Math.max(0, blocks.length - PAGE))
  // An undo may have taken all that was shown.
  const first = start < blocks.length ? start : Math.max(0, blocks.length - PAGE)
  const lastPrompt = blocks.findLastIndex(({ type }) => type === 'prompt')
  const progressOf = (subject: string) =>
    Object.values(live.commands).find((each) => each.elapsedMs && (each.subject ?? subject) === subject)
  return (
    <>
      {first > 0 && (
        <button type="button" onClick={() => setStart(Math.max(0, first - PAGE))}>
          Show earlier ({count(first, 'more item')})
        </button>
      )}
      {blocks.slice(first).map((block, at) => {
        const key = first + at
        if (block.type === 'call') {
          const isLive = isWorking && key > lastPrompt && isOpenCall(block)
          const progress = isLive && block.decision ? progressOf(block.subject) : undefined
          return <Call key={key} call={block} cwd={cwd} isLive={isLive} progress={progress} />
        }
        if (block.type === 'receipt') return <Receipt key={key} lines={block.lines} />
        if (block.type === 'prompt') return <Prompt key={key} text={block.text} />
        if (block.type === 'reply') return <Markdown key={key} text={block.text} />
        return (
          <p key={key} class="dim plain">
            {block.text}
          </p>
        )
      })}
      {live.text && <Markdown text={live.text} />}
      {live.notes.map((note, at) => (
        <Code key={at} text={note} />
      ))}
      {waiting.map(({ id, text }) => (
        <Prompt key={id} text={text} isWaiting />
      ))}
    </>
  )
}
