/** Any HTML in the source comes out as text. Links and images are still live. */
export const markdownToHtml = (source: string): string =>
  Bun.markdown.html(source, { noHtmlBlocks: true, noHtmlSpans: true, autolinks: false, tasklists: false })
