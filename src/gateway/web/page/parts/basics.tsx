import type { ComponentChild, ComponentChildren } from 'preact'
import { useId, useLayoutEffect, useRef } from 'preact/hooks'
import type { Loaded } from '../net/hooks'

export function Problem({ text }: { text: string | undefined }) {
  return text ? (
    <p role="alert" class="bad plain">
      {text}
    </p>
  ) : null
}

/** For when what had the focus is gone, or is to be skipped. A phone's keyboard should not rise unasked. */
export function focusContent(): void {
  const field = matchMedia('(pointer: fine)').matches && document.querySelector<HTMLElement>('.composer textarea')
  ;(field || document.querySelector<HTMLElement>('main h1'))?.focus()
}

export function View({
  title,
  tools,
  children,
}: {
  title: string
  tools?: ComponentChild
  children: ComponentChildren
}) {
  return (
    <div class="view stack">
      <header class="row">
        <h1 class="grows" tabIndex={-1}>
          {title}
        </h1>
        {tools}
      </header>
      {children}
    </div>
  )
}

/** Draws a list once it is there, and says so if it is empty or cannot be had. */
export function Listed<Item>(props: {
  list: Loaded<Item[]>
  ifEmpty: string
  children(items: Item[]): ComponentChild
}) {
  const { data, problem } = props.list
  return (
    <>
      <Problem text={problem} />
      {data && (data.length > 0 ? props.children(data) : <p class="dim">{props.ifEmpty}</p>)}
    </>
  )
}

export function Dialog({ title, onClose, children }: { title: string; onClose(): void; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null)
  const heading = useId()
  useLayoutEffect(() => {
    const opener = document.activeElement
    dialog.current?.showModal()
    return () => {
      dialog.current?.close()
      if (opener instanceof HTMLElement) opener.focus()
    }
  }, [])
  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={onClose}>
      <div class="stack">
        <h2 id={heading}>{title}</h2>
        {children}
      </div>
    </dialog>
  )
}

/** The columns that `numeric` names are set flush right. */
export function Table(props: { label: string; columns: string[]; numeric?: string[]; rows: ComponentChild[][] }) {
  const { label, columns, numeric = [], rows } = props
  const classes = columns.map((name) => (numeric.includes(name) ? 'right' : undefined))
  return (
    <div class="scrolls">
      <table class="figures" aria-label={label}>
        <thead>
          <tr>
            {columns.map((name, at) => (
              <th key={name} class={classes[at]}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, at) => (
                <td key={at} class={classes[at]}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  )
}
