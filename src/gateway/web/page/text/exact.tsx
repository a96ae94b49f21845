/** Whatever a browser would draw as nothing, as a plain space, or by moving other text. */
const HIDDEN = /((?![\n\t ])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u

export const hasHidden = (text: string): boolean => HIDDEN.test(text)

const nameOf = (char: string) => `U+${char.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`

/** For text on which a decision may rest: each hidden character is shown by its number. */
export function Exact({ text }: { text: string }) {
  return <>{text.split(HIDDEN).map((piece, at) => (at % 2 ? <mark key={at}>{nameOf(piece)}</mark> : piece))}</>
}

export function Code({ text }: { text: string }) {
  return (
    <pre class="code">
      <Exact text={text} />
    </pre>
  )
}
