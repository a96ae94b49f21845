// Prompts and shell scripts are imported `with { type: 'text' }`.
declare module '*.md' {
  const text: string
  export default text
}

declare module '*.sh' {
  const text: string
  export default text
}

declare module '*.sql' {
  const text: string
  export default text
}
