import { render } from 'preact'

render(<h1>Latigo</h1>, document.getElementById('app') as HTMLElement)
