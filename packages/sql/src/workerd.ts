/**
 * Cloudflare Workers differ from other runtimes in two ways that matter to a handle that serves many requests.
 * A module may do no I/O while it loads. And when a request ends, its timers and its I/O stop without settling
 * any promise, so that later requests would wait for ever behind what it had begun.
 */

interface WorkerGlobals {
  readonly navigator?: { readonly userAgent?: string }
  readonly process?: { getBuiltinModule?(name: string): unknown }
}

const { navigator, process } = globalThis as WorkerGlobals

export const inWorkerd: boolean = navigator?.userAgent === 'Cloudflare-Workers'

/** Has the current request stay until `work` has settled, also after its response or if its client has left. */
export function outlastRequest(work: Promise<unknown>): void {
  const workers = process?.getBuiltinModule?.('cloudflare:workers') as
    | { waitUntil?(work: Promise<unknown>): void }
    | undefined
  try {
    workers?.waitUntil?.(work.catch(() => {}))
  } catch {
    // The module is still loading, so there is no request.
  }
}
