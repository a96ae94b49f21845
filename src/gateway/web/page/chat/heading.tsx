import type { ComponentChildren } from 'preact'

export function Heading({ title, about, children }: { title: string; about?: string; children?: ComponentChildren }) {
  return (
    <header class="row">
      <a class="button back" href="#/sessions" aria-label="All sessions">
        ←
      </a>
      <div class="grows">
        <h1 class="clipped" tabIndex={-1}>
          {title}
        </h1>
        <p class="clipped dim" title={about}>
          <small>{about}</small>
        </p>
      </div>
      {children}
    </header>
  )
}
