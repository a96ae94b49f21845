/** Which of a repository's GGUF files make up the model, on the hub or on disk. */
import { join } from 'node:path'

/** Four bits lose little, and leave memory for the window. */
const PREFERRED = 'Q4_K_M Q4_K_XL Q4_K_S Q4_0 IQ4_XS IQ4_NL MXFP4 Q5_K_M Q5_K_S Q6_K Q8_0 Q3_K_M F16 BF16'.split(' ')
/** Image encoders, calibration data and draft models come as GGUF too. */
const COMPANION = /mmproj|imatrix\.gguf$|(^|\/|--)(imatrix|mtp|draft)[-_]/i
const SHARD = /-\d{5}-of-(\d{5})\.gguf$/

export const isPath = (name: string): boolean => /\.gguf$/i.test(name)

export const modelsFolder = (home: string): string => join(home, 'models')

/** Each model's files, in order. One that lacks a shard is left out. */
export function modelsAmong(paths: readonly string[]): string[][] {
  const weights = paths.filter((path) => isPath(path) && !COMPANION.test(path)).sort()
  return [...Map.groupBy(weights, (path) => path.replace(SHARD, '')).values()].filter(
    (files) => files.length === Number(SHARD.exec(files[0] ?? '')?.[1] ?? 1),
  )
}

/** Without a quantisation, the most sensible one. */
export function chooseFiles(paths: readonly string[], quantisation: string | undefined): string[] | undefined {
  const models = modelsAmong(paths).sort(([a = ''], [b = '']) => a.length - b.length)
  const named = (wanted: string) =>
    models.find(([first = '']) => new RegExp(`(^|[-_./])${RegExp.escape(wanted)}[-./]`, 'i').test(first))
  return quantisation ? named(quantisation) : (PREFERRED.map(named).find(Boolean) ?? models[0])
}
