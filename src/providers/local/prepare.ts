/** Gets a model's weights and the runtime onto the disk. With both there, it touches no network. */

import { closeSync, existsSync, openSync, readSync, statfsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { Env } from '../../core/env'
import type { Waiting } from '../../core/model'
import { formatBytes, listOf } from '../../core/text'
import { hasNvidiaCard, usableMemory } from '../../host/machine'
import { namesIn } from '../../host/paths'
import type { Connection } from '../endpoint'
import { BUILT_IN, secretVariables } from '../profiles'
import { bytesOnDisk, download, placeOf } from './download'
import { exclusive } from './exclusive'
import { chooseFiles, isPath, modelsAmong, modelsFolder } from './files'
import { type Hub, type HubFile, openHub } from './hub'
import { ensureRuntime, findNpm, runtimeFolder } from './install'
import { fullDisk, Problem, SMALLER_MODEL } from './problem'

/** The runtime, its buffers and a small window. */
const OVERHEAD = 1e9
const NEWS_EVERY_MS = 200

const sum = (numbers: number[]) => numbers.reduce((all, each) => all + each, 0)

function assertFitsMemory(name: string, bytes: number): void {
  const [needed, memory] = [bytes + OVERHEAD, usableMemory()]
  // A card has memory of its own, which only the runtime can measure.
  if (needed > memory && !hasNvidiaCard())
    throw new Problem(
      `${name} needs about ${formatBytes(needed)} of memory, and this machine allows ${formatBytes(memory)}. ${SMALLER_MODEL}`,
    )
}

function assertGguf(file: string): void {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new Problem(
      `There is no file ${file}. Check the path, or write local/ORG/REPO for a model on Hugging Face.`,
      'not_found',
    )
  const [descriptor, magic] = [openSync(file, 'r'), Buffer.alloc(4)]
  readSync(descriptor, magic)
  closeSync(descriptor)
  if (magic.toString() !== 'GGUF')
    throw new Problem(`${file} is not a GGUF file. It may be a web page or a Git LFS pointer: get the model again.`)
}

async function chooseOnHub(hub: Hub, repository: string, quantisation: string | undefined): Promise<HubFile[]> {
  const listed = await hub.list()
  const paths = listed.map(({ path }) => path)
  const chosen = chooseFiles(paths, quantisation)
  if (chosen) return chosen.flatMap((path) => listed.find((file) => file.path === path) ?? [])
  const others = modelsAmong(paths).map(([first = '']) => first)
  throw new Problem(
    others.length > 0
      ? `${repository} has no ${quantisation} file. Name the quantisation of one of these: ${listOf(others, 30)}.`
      : `${repository} holds no GGUF model. Look for a conversion of it, whose name usually ends in -GGUF.`,
    'not_found',
  )
}

async function* fetchAll(
  hub: Hub,
  files: HubFile[],
  folder: string,
  name: string,
  signal: AbortSignal,
): AsyncGenerator<Waiting> {
  const total = sum(files.map(({ bytes }) => bytes))
  const done = () => sum(files.map((file) => bytesOnDisk(folder, file)))
  const news = (phase = 'Downloading'): Waiting => ({
    kind: 'waiting',
    what: `${phase} ${name}`,
    bytes: { done: done(), total },
  })
  using _lock = yield* exclusive(folder, news, signal)
  const { bavail, bsize } = statfsSync(folder)
  if (total - done() > bavail * bsize)
    throw fullDisk(folder, `: ${formatBytes(total - done())} are needed, and ${formatBytes(bavail * bsize)} are free`)
  let toldAt = -Infinity
  for (const file of files.filter((each) => !existsSync(placeOf(folder, each))))
    for await (const phase of download(hub, file, folder, signal)) {
      if (phase === 'Downloading' && performance.now() - toldAt < NEWS_EVERY_MS) continue
      toldAt = performance.now()
      yield news(phase)
    }
}

function withoutKeys({ env, keyVariables }: Connection): Env {
  const secrets = new Set([...keyVariables, ...BUILT_IN.flatMap(secretVariables)])
  return Object.fromEntries(Object.entries(env).filter(([name]) => !secrets.has(name)))
}

export interface Prepared {
  runtime: string
  /** The first shard, if there are several. */
  file: string
}

/** The first file of a model that is on disk. Throws if it could not be run. */
function presentFile(name: string, home: string): string | undefined {
  const [repository = '', quantisation] = name.split(':')
  const folder = join(modelsFolder(home), repository)
  const files = isPath(name) ? [name] : chooseFiles(namesIn(folder), quantisation)?.map((each) => join(folder, each))
  if (!files) return undefined
  const [file = ''] = files
  assertGguf(file)
  assertFitsMemory(name, sum(files.map((each) => statSync(each).size)))
  return file
}

/** In words. Throws what `prepare` would, as far as that can be told with no network. */
export function readiness(name: string, home: string, env: Env): string {
  const [file, hasRuntime] = [presentFile(name, home), existsSync(runtimeFolder(home))]
  if (!hasRuntime) findNpm(env)
  return `${file ? 'on disk' : 'to be downloaded'}${hasRuntime ? '' : ', with its runtime to be installed'}`
}

export async function* prepare(connection: Connection, signal: AbortSignal): AsyncGenerator<Waiting, Prepared> {
  const { model, home } = connection
  const present = presentFile(model.name, home)
  if (present) return { runtime: yield* ensureRuntime(home, withoutKeys(connection), signal), file: present }

  const [repository = '', quantisation] = model.name.split(':')
  const folder = join(modelsFolder(home), repository)
  // Whatever can fail quickly comes ahead of the long download.
  const hub = openHub(repository, connection, signal)
  const files = await chooseOnHub(hub, repository, quantisation)
  assertFitsMemory(model.name, sum(files.map(({ bytes }) => bytes)))
  const runtime = yield* ensureRuntime(home, withoutKeys(connection), signal)
  yield* fetchAll(hub, files, folder, repository, signal)
  const [file = ''] = files.map((each) => placeOf(folder, each))
  assertGguf(file)
  return { runtime, file }
}
