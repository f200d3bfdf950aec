import { readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { build } from 'esbuild'
import { cacheFolder, root } from '../../harness/folders.ts'
import type { Product } from './scenario.ts'

const dist = join(root, 'packages/sql/dist')

type Edit = readonly [file: string, from: string | RegExp, to: string]

/** Guards to take out of the built lease code, one at a time. */
export const mutants: Record<string, readonly Edit[]> = {
  // The node is held until its lease expires, and keys follow the process's own clock.
  'an expiry-only lease': [
    ['node-stock.js', 'Math.min(nowTick, window.tailTick)', 'nowTick'],
    ['node-stock.js', 'startTick, window.endTick)', 'startTick, Infinity)'],
  ],
  'an unfenced release': [
    // biome-ignore lint/suspicious/noTemplateCurlyInString: this is source text
    ['nodes.js', /and fence = .*untilMs\}/, 'and (${Number(untilMs < seen.untilMs)} or (1 $&))'],
  ],
  'a counter without compare-and-swap': [['counters.js', /and next_value = \S+/, '']],
  'stock that outlives a rollback': [
    ['provisional.js', /kept\?\.confirm && \(yield\* kept\.confirm\(ledger\)\)/, 'kept'],
  ],
}

/** A copy of the built package with these edits, each of which must apply. */
export async function mutate(name: string): Promise<Product> {
  const pending = new Set(mutants[name])
  const edit = (path: string) => {
    let contents = readFileSync(path, 'utf8')
    for (const each of pending) {
      const changed = basename(path) === each[0] ? contents.replace(each[1], each[2]) : contents
      if (changed !== contents) pending.delete(each)
      contents = changed
    }
    return { contents }
  }
  const outfile = join(cacheFolder('mutants'), `${name.replaceAll(' ', '-')}.mjs`)
  await build({
    entryPoints: [join(dist, 'internal/index.js')],
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    outfile,
    plugins: [
      {
        name,
        setup({ onLoad }) {
          onLoad({ filter: /[\\/]lease[\\/]/ }, ({ path }) => edit(path))
        },
      },
    ],
  })
  if (pending.size > 0) throw new Error(`The lease code has changed: cannot apply ${[...pending].join('; ')}`)
  return import(/* @vite-ignore */ pathToFileURL(outfile).href)
}
