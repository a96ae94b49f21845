/** Path patterns, which follow gitignore's style from one of four anchors. */

import picomatch from 'picomatch'
import { once } from '../../core/memoize'
import type { Disk } from '../../core/permission'
import { isInside, normalizePath } from '../../core/text'

export interface Anchors {
  /** What `/x` starts from: it depends on the settings file. */
  source: string
  home: string
  /** The working directories, the first of which `x` starts from. */
  working: readonly string[]
}

export interface PathPattern {
  /** Each a folder, and a glob below it that is empty where the folder itself is meant. */
  roots: { base: string; glob: string }[]
  matches(path: string): boolean
  /** Whether it could match something inside this folder. */
  reachesInto(folder: string): boolean
}

/** A pattern for just this path. */
export const literalPattern = (path: string): string => path.replace(/[*?[\]{}\\]/g, '\\$&')

/** The bare expressions: picomatch's own matcher allocates more on each call than the match costs. */
function matcher(globs: string[], options: picomatch.PicomatchOptions): (path: string) => boolean {
  // Most rules never meet a path under their folder.
  const expressions = once(() => globs.map((glob) => picomatch.makeRe(glob, options)))
  return (path) => expressions().some((expression) => expression.test(path))
}

function anchorOf(spec: string, anchors: Anchors, isRestriction: boolean): { starts: readonly string[]; rest: string } {
  if (spec.startsWith('//')) return { starts: ['/'], rest: spec.slice(2) }
  if (spec === '~' || spec.startsWith('~/')) return { starts: [anchors.home], rest: spec.slice(2) }
  if (spec.startsWith('/')) return { starts: [anchors.source], rest: spec.slice(1) }
  const rest = spec.replace(/^(\.\/)+/, '')
  const isBareName =
    !(isRestriction ? rest.replace(/\/(\*\*)?$/, '') : rest).includes('/') && !/^(\.\.?|\*\*)?(\/|$)/.test(rest)
  return {
    starts: isRestriction ? anchors.working : anchors.working.slice(0, 1),
    rest: isBareName ? `**/${rest}` : rest,
  }
}

/** A restriction is read widely: in any case, at any depth for `dir/**`, and through links in its fixed part. */
export function compilePath(spec: string, anchors: Anchors, isRestriction: boolean, disk: Disk): PathPattern {
  const { starts, rest } = anchorOf(spec, anchors, isRestriction)
  // A folder covers its contents anyway.
  const names = rest.replace(/(^|\/)\*\*$|\/+$/, '').split('/')
  const firstWild = names.findIndex((name) => /[*?[{\\]/.test(name))
  const [fixed, glob] =
    firstWild < 0 ? [names.join('/'), ''] : [names.slice(0, firstWild).join('/'), names.slice(firstWild).join('/')]
  const bases = starts.flatMap((start) => {
    const base = normalizePath(`${disk.realPath(start)}/${fixed}`)
    // A link in a repository must not stretch an allowance to wherever it points.
    return isRestriction || start === '/' ? [normalizePath(`${start}/${fixed}`), base, disk.realPath(base)] : [base]
  })
  const roots = [...new Set(bases)].map((base) => ({ base, glob }))

  const fold = (path: string) => (isRestriction ? path.toLowerCase() : path).normalize()
  const folded = roots.map(({ base }) => fold(base))
  const literalParens = glob.normalize().replace(/(?<!\\)[()|]/g, '\\$&')
  const options = {
    dot: true,
    nocase: isRestriction,
    noextglob: true,
    nonegate: true,
    flags: isRestriction ? 'is' : 's',
  }
  const matchesBelow = glob ? matcher([literalParens, `${literalParens}/**`], options) : () => true
  return {
    roots,
    matches(path) {
      const subject = fold(path)
      return folded.some(
        (base) => isInside(base, subject) && matchesBelow(subject.slice(base.length).replace(/^\//, '')),
      )
    },
    reachesInto: (folder) =>
      folded.some((base) => isInside(fold(folder), base) || (glob !== '' && isInside(base, fold(folder)))),
  }
}
