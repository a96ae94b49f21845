/** Language servers: new errors after an edit, and the LSP tool. */
import { resolve } from 'node:path'
import { notice } from '../../../core/entry'
import { withoutRepeats } from '../../../core/event'
import type { ExtensionInfo } from '../../../core/extension'
import { APPLY_PATCH } from '../../../core/patch'
import { isWithin } from '../../../core/text'
import { withNewErrors } from '../../../extensions/lsp/after-edit'
import { languageOf } from '../../../extensions/lsp/declaration'
import { describeProblems } from '../../../extensions/lsp/problems'
import { lazyServer, type Server } from '../../../extensions/lsp/server'
import { lspTool } from '../../../extensions/lsp/tool'
import { namesIn } from '../../../host/paths'
import { decide, mayShow } from '../../../permissions/decide'
import type { Equipment, Extension, Host, Site } from '../ports'
import { type Declaration, declaredServers, infoOf, programOf, type Usable } from './declared'

const EDITORS = ['Edit', 'Write', APPLY_PATCH]
const [USUAL_WAIT_SECONDS, MAX_WAIT_SECONDS] = [3, 60]

function serverOf(declared: Usable, program: string, host: Host): Server {
  const { name, config, env } = declared
  const root = resolve(host.options.cwd, config.workspaceFolder ?? '.')
  return lazyServer({
    name,
    launch: () => ({ config, program, root, env: { ...host.childEnv(), ...env } }),
    onFailure: (why) => host.warn(`The language server ${name} ${why}. It is off for the rest of this session.`),
    onLate({ path, problems }) {
      if (mayShow(host.gate.policy(), path))
        host.notify(notice('language server', describeProblems(name, path, problems)))
    },
  })
}

export async function openLanguageServers(host: Host): Promise<Extension> {
  const { options, store } = host
  // With --bare, every plugin was named by a flag.
  const isWanted = ({ source }: Declaration) =>
    !options.bare || host.plugins.some(({ lspServers }) => lspServers.some(({ file }) => file === source))
  const declarations = options.noLanguageServers ? [] : declaredServers(host).filter(isWanted)
  const warnOnce = withoutRepeats(host.warn)
  const complain = (declaration: Declaration) =>
    warnOnce(
      `The language server ${declaration.name} in ${declaration.source} is off: ${infoOf(declaration, host)?.detail}.`,
    )
  for (const each of declarations) if ('problem' in each) complain(each)
  const usable = declarations.filter((each) => 'config' in each)
  /** Filled as each is looked for. */
  const servers = new Map<Declaration, Server | undefined>()

  function available(declared: Usable): Server | undefined {
    if (!servers.has(declared)) {
      // A server runs the project's configuration, and often its code.
      const program = store.isTrusted() && programOf(declared, host)
      servers.set(declared, program ? serverOf(declared, program, host) : undefined)
    }
    const server = servers.get(declared)
    return server?.failure() ? undefined : server
  }

  function serverFor(path: string): Server | undefined {
    for (const declared of usable.filter(({ config }) => languageOf(config, path))) {
      const server = available(declared)
      if (server) return server
      if (!declared.markers && !servers.get(declared)) complain(declared)
    }
    return undefined
  }

  let likely: Usable[] | undefined
  /** An installed server is no reason to offer the tool in a project of another language. */
  function couldServe(): boolean {
    if (!likely) {
      const names = store.isTrusted() ? namesIn(options.cwd) : []
      likely = usable.filter(
        ({ markers, config }) => !markers || names.some((name) => markers.includes(name) || languageOf(config, name)),
      )
    }
    return likely.some(available) || [...servers.values()].some((server) => server && !server.failure())
  }

  /** What is quoted goes by the rules of the agent that asks. */
  function equip({ gate }: Host): Equipment {
    const tool = lspTool({
      serverFor,
      mayQuote: (path) =>
        decide(gate.policy(), { tool: 'Read', input: { file_path: path }, effects: [{ kind: 'read', path }] })
          .verdict === 'allow',
    })
    const forEdits = {
      serverFor: (path: string) => (isWithin(gate.policy().working, path) ? serverFor(path) : undefined),
      waitMs: () => Math.min(store.current.get('lspWaitSeconds') ?? USUAL_WAIT_SECONDS, MAX_WAIT_SECONDS) * 1000,
    }
    return {
      deferredTools: () => (couldServe() ? [tool] : []),
      wrap: (each) => (EDITORS.includes(each.name) ? withNewErrors(each, forEdits) : each),
    }
  }
  return {
    ...equip(host),
    // The servers know only the session's folder.
    forChild: (child) => (child.gate.folder() === options.cwd ? equip(child) : {}),
    report: () =>
      declarations.flatMap((each) => {
        const server = servers.get(each)
        return infoOf(each, host, server && { failure: server.failure(), isStarted: server.isStarted() }) ?? []
      }),
    close() {
      for (const server of servers.values()) server?.close()
    },
  }
}

export async function inspectLanguageServers(site: Site): Promise<ExtensionInfo[]> {
  // With those that only the sandbox holds back, since nothing else would tell the user.
  return declaredServers(site, site.store.current.get('lspAutoDetect') ?? true).flatMap(
    (each) => infoOf(each, site) ?? [],
  )
}
