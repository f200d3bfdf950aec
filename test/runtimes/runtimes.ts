// Runs a module in another runtime. None of them may look for updates, send telemetry or download anything.
import { execFile } from 'node:child_process'
import { readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { onTestFinished } from 'vitest'
import { cacheFolder, root, runFolder } from '../harness/index.ts'
import { bundle } from './bundle.ts'

export type RuntimeName = 'node' | 'bun' | 'deno' | 'worker' | 'durableObject'

/** Calls the module's `main(input, binding)`. In a Worker each call is a request, and elsewhere a process. */
export type Call = (input: object) => Promise<any>

export const isWorkerd = (runtime: RuntimeName) => runtime === 'worker' || runtime === 'durableObject'

/** `source` declares `main`. Its imports start at this folder. */
export async function load(runtime: RuntimeName, source: string, oldDrizzle?: boolean): Promise<Call> {
  if (isWorkerd(runtime)) {
    const script = await bundle(`${source}\n${workerEntry(runtime)}`, { whole: true, oldDrizzle })
    return startWorker(script)
  }
  const entry = `
    import { json as readInput } from 'node:stream/consumers'
    console.log(JSON.stringify((await main(await readInput(process.stdin))) ?? null))`
  // The harness finds the repository two folders above its own file.
  const file = join(cacheFolder('runtimes'), `${crypto.randomUUID()}.mjs`)
  writeFileSync(file, await bundle(`${source}\n${entry}`, { oldDrizzle }))
  onTestFinished(() => rmSync(file))
  const [program, ...flags] = commandOf(runtime)
  return async (input) => {
    const env = {
      ...process.env,
      DO_NOT_TRACK: '1',
      DENO_NO_UPDATE_CHECK: '1',
      DENO_DIR: join(runFolder(), 'deno'),
    }
    // It has to exit by itself, too.
    const running = promisify(execFile)(program!, [...flags, file], { env, timeout: 200_000 })
    running.child.stdin!.on('error', () => {}).end(JSON.stringify(input))
    return JSON.parse((await running).stdout)
  }
}

function commandOf(runtime: RuntimeName): string[] {
  if (runtime === 'bun') return [programIn('@oven', 'bin/bun'), '--no-install']
  if (runtime === 'node') return [process.execPath]
  const allowed = ['net=127.0.0.1', 'read', 'write', 'env', 'sys'].map((right) => `--allow-${right}`)
  return [programIn('@deno', 'deno'), 'run', '--cached-only', '--no-lock', '--no-prompt', ...allowed]
}

/** Each platform's build is a package, and only this platform's are installed. */
function programIn(scope: string, path: string): string {
  const builds = join(root, 'node_modules', scope)
  return join(builds, readdirSync(builds).sort()[0]!, path)
}

function workerEntry(runtime: RuntimeName): string {
  const route =
    runtime === 'worker' ? 'answer(request, env.DB)' : "env.OBJECTS.getByName('one').fetch(request)"
  return `
    async function answer(request, binding) {
      try {
        return Response.json((await main(await request.json(), binding)) ?? null)
      } catch (error) {
        return new Response(error.stack + '\\n' + error.cause?.stack, { status: 500 })
      }
    }
    export class Store {
      constructor({ storage }) {
        this.storage = storage
      }
      fetch(request) {
        return answer(request, this.storage)
      }
    }
    export default { fetch: (request, env) => ${route} }`
}

async function startWorker(script: string): Promise<Call> {
  const { Miniflare } = await import('miniflare' as string)
  const worker = new Miniflare({
    modules: [{ type: 'ESModule', path: 'worker.js', contents: script }],
    // The oldest that the manual allows.
    compatibilityDate: '2025-09-15',
    compatibilityFlags: ['nodejs_compat'],
    d1Databases: ['DB'],
    durableObjects: { OBJECTS: { className: 'Store', useSQLite: true } },
    host: '127.0.0.1',
    // Else it downloads a description of the request's origin.
    cf: false,
    telemetry: { enabled: false },
  })
  onTestFinished(() => worker.dispose())
  return async (input) => {
    const response = await worker.dispatchFetch('http://localhost/', {
      method: 'POST',
      body: JSON.stringify(input),
    })
    if (!response.ok) throw new Error(await response.text())
    return response.json()
  }
}
