export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #fdfcfa; --panel: #f4f1ec; --line: #dfdad1; --text: #24211d; --quiet: #6b655b;
  --accent: #9a4f1c; --good: #1c6e35; --bad: #b3261e; --added: #dff3e1; --removed: #fbe4e1;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #191816; --panel: #24221f; --line: #3b3833; --text: #e9e5de; --quiet: #a39c90;
    --accent: #e6a06b; --good: #7ccf8f; --bad: #f2938b; --added: #1c3323; --removed: #3f2220;
  }
}
body {
  max-width: 54rem; margin: 2.5rem auto; padding: 0 1rem; background: var(--page); color: var(--text);
  font: 16px/1.55 system-ui, sans-serif; overflow-wrap: anywhere;
}
code, pre { font: 0.82rem/1.5 ui-monospace, Menlo, Consolas, monospace; }
pre { margin: 0; padding: 0.6rem 0.8rem; white-space: pre-wrap; tab-size: 4; }
header h1 { margin: 0; font-size: 1.5rem; line-height: 1.25; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0 1rem; color: var(--quiet); font-size: 0.85rem; }
dd { margin: 0; }
.prompt, .receipt { padding: 0.7rem 1rem; border-radius: 6px; }
.prompt { margin: 2.5rem 0 1rem; border-left: 4px solid var(--accent); background: var(--panel); }
.receipt { margin: 1rem 0; border: 1px dashed var(--quiet); font-size: 0.9rem; }
.prompt h2, .receipt h2 { margin: 0 0 0.2rem; color: var(--accent); font-size: 0.8rem; }
.prompt p, .receipt p { margin: 0; white-space: pre-wrap; }
time { float: right; color: var(--quiet); font-weight: normal; }
.reply :is(h1, h2, h3, h4, h5, h6) { font-size: 1.05rem; }
.reply p { white-space: pre-line; }
.reply :is(pre, code) { border-radius: 4px; background: var(--panel); }
.reply :not(pre) > code { padding: 0.1em 0.3em; }
blockquote { margin-left: 0; padding-left: 1rem; border-left: 3px solid var(--line); color: var(--quiet); }
table, .reply pre { margin: 1rem 0; }
table { border-collapse: collapse; }
th, td { padding: 0.2rem 0.6rem; border: 1px solid var(--line); text-align: left; }
.call { margin: 0.6rem 0; border: 1px solid var(--line); border-radius: 6px; overflow: hidden; }
.call summary { padding: 0.35rem 0.8rem; background: var(--panel); font-size: 0.9rem; cursor: pointer; }
.call > p { margin: 0.3rem 0.8rem; color: var(--quiet); font-size: 0.8rem; }
.call details pre { max-height: 30rem; border-bottom: 1px solid var(--line); overflow: auto; }
.allow { color: var(--good); font-weight: 600; }
.deny, .trouble { color: var(--bad); font-weight: 600; }
.diff { padding: 0.3rem 0; border-top: 1px solid var(--line); }
.diff span { display: block; padding: 0 0.8rem; }
.added { background: var(--added); }
.removed { background: var(--removed); }
.hunk, .note { color: var(--quiet); }
.note { font-size: 0.9rem; font-style: italic; text-align: center; }
`
