import { builtinModules } from 'node:module'
import { build, type Plugin } from 'esbuild'
import { isDrizzle1, isPrisma6, isTypeOrm03, root } from '../harness/index.ts'

export interface BundleOptions {
  /** Whether packages go into the bundle too, as a Worker needs. Else the runtime loads them itself. */
  readonly whole?: boolean
  readonly oldDrizzle?: boolean | undefined
}

const OWN = /^(keywright|@keywright|drizzle-orm)\b/

/** One module for `contents`, whose imports start at this folder. */
export async function bundle(contents: string, options: BundleOptions): Promise<string> {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: `${root}/test/runtimes` },
    bundle: true,
    write: false,
    format: 'esm',
    platform: 'node',
    conditions: options.whole ? ['workerd'] : [],
    plugins: [resolver(options)],
    // Packages in CommonJS ask for Node's modules this way.
    banner: options.whole
      ? { js: "import { createRequire as own } from 'node:module'; const require = own('/')" }
      : {},
  })
  return outputFiles[0]!.text
}

function resolver({ whole, oldDrizzle }: BundleOptions): Plugin {
  const versions = { isDrizzle1: isDrizzle1 && !oldDrizzle, isPrisma6, isTypeOrm03 }
  return {
    name: 'runtimes',
    setup(builder) {
      // It reads files, which a Worker cannot.
      builder.onLoad({ filter: /harness\/versions\.ts$/ }, () => ({
        contents: `export const { ${Object.keys(versions)} } = ${JSON.stringify(versions)}`,
      }))
      builder.onResolve({ filter: /^[^./]/ }, async ({ path, kind, importer, resolveDir, pluginData }) => {
        if (pluginData) return undefined
        if (path.startsWith('cloudflare:')) return { path, external: true }
        if (builtinModules.includes(path) && whole) return { path: `node:${path}`, external: true }
        const isHarnessDriver = kind === 'dynamic-import' && importer.includes('/test/harness/')
        const isBundled = !isHarnessDriver && (whole || (oldDrizzle && OWN.test(path)))
        if (!isBundled) return { path, external: true }
        const wanted = oldDrizzle ? path.replace(/^drizzle-orm(?=$|\/)/, 'drizzle-orm-0.45') : path
        const found = await builder.resolve(wanted, { kind, resolveDir, pluginData: true })
        // Such as a driver that only the other version has.
        return found.errors.length > 0 ? { path, external: true } : found
      })
    },
  }
}
