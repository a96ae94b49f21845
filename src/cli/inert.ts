/** Control characters, and those that hide or reorder text. Joiners stay, since emoji and some scripts need them. */
const ACTIVE = /(?![\n\t\u200C]|\u200D)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu

/** Output quotes servers, files and the model, none of which may drive the terminal. */
export const inert = (text: string): string => text.replace(ACTIVE, '\uFFFD')

/** The same, but spelled out as JSON would, so that nothing is lost and JSON stays JSON. */
export const escaped = (text: string): string =>
  text.replace(ACTIVE, (found) =>
    found.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  )
