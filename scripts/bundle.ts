/*
 * Run in a built package, this joins tsc's modules into a few large files, one for each entry point and for what
 * they share. Node pays for each file that it loads, so it gets these: ES modules in dist/node, and CommonJS in
 * dist/commonjs, for loaders such as Jest's that cannot require an ES module. Bundlers still get tsc's modules,
 * of which they can leave more out.
 * Libraries that the package depends on are built in, as several of them ship only ES modules.
 */
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { build, type Metafile, type Plugin, transformSync } from 'esbuild'

interface Manifest {
  readonly name: string
  readonly version: string
  readonly exports: Record<string, { readonly default?: { readonly default: string } }>
  readonly peerDependenciesMeta?: Record<string, unknown>
}

const MODULES: string = 'dist/node'
const COMMONJS: string = 'dist/commonjs'

/** Libraries that build large tables as they load, and the functions that we call of each. Few applications do. */
const LOADED_ON_USE: Readonly<Record<string, readonly string[]>> = {
  '@noble/ciphers/aes.js': ['aeskw', 'ecb'],
  '@paralleldrive/cuid2': ['init'],
}

/** esbuild runs a module that is required only when the `require` does, so these stand-ins require each library. */
const loadOnUse: Plugin = {
  name: 'load-on-use',
  setup({ onResolve, onLoad }): void {
    onResolve({ filter: /^@/ }, ({ path, namespace, kind }) => {
      if (!Object.hasOwn(LOADED_ON_USE, path) || namespace === 'used-part') return undefined
      return { path, namespace: kind === 'require-call' ? 'used-part' : 'stand-in' }
    })
    onLoad({ filter: /^/, namespace: 'used-part' }, ({ path }) => ({
      contents: `export { ${LOADED_ON_USE[path]} } from '${path}'`,
      resolveDir: process.cwd(),
    }))
    onLoad({ filter: /^/, namespace: 'stand-in' }, ({ path }) => {
      const standIns = LOADED_ON_USE[path]?.map(
        (name) => `export const ${name} = (...args) => (library ??= require('${path}')).${name}(...args)`,
      )
      return { contents: `let library\n${standIns?.join('\n')}` }
    })
  },
}

function manifestIn(folder: string): Manifest {
  return JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
}

function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, text)
}

/** TypeScript tells a declaration's module system by its folder, and then picks the same one of each import. */
function copyDeclarations(): void {
  for (const file of readdirSync('dist', { recursive: true, encoding: 'utf8' })) {
    if (file.endsWith('.d.ts')) cpSync(join('dist', file), join(COMMONJS, file))
  }
  write(join(COMMONJS, 'package.json'), '{ "type": "commonjs" }\n')
}

/** Entry points must share one copy of their state. esbuild splits only ES modules, so those are converted after. */
async function writeCode({ exports, peerDependenciesMeta = {} }: Manifest): Promise<Metafile> {
  const { outputFiles, metafile } = await build({
    entryPoints: Object.values(exports).flatMap((entry) => entry.default?.default ?? []),
    outbase: 'dist',
    outdir: MODULES,
    bundle: true,
    splitting: true,
    format: 'esm',
    // A library's build for browsers needs no API that Node lacks, and so runs everywhere.
    platform: 'browser',
    external: ['node:*', '@keywright/*', ...Object.keys(peerDependenciesMeta)],
    plugins: [loadOnUse],
    metafile: true,
    write: false,
  })
  for (const { path, text } of outputFiles) {
    write(path, text)
    // Jest refuses `import()` too, so that becomes a `require`.
    const options = { format: 'cjs', supported: { 'dynamic-import': false } } as const
    write(join(COMMONJS, relative(MODULES, path)), `'use strict';\n${transformSync(text, options).code}`)
  }
  return metafile
}

/** The licences of the libraries that are built in ask for their text to go with each copy. */
function writeLicences({ inputs }: Metafile): void {
  const folders = Object.keys(inputs).flatMap(
    (file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? [],
  )
  const notices = [...new Set(folders)].sort().map((folder) => {
    const { name, version } = manifestIn(folder)
    const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each))
    if (!file) throw new Error(`${name} has no licence file, so it cannot be built in.`)
    return `${name} ${version}\n\n${readFileSync(join(folder, file), 'utf8')}`
  })
  if (notices.length > 0) write('dist/LICENSES.txt', notices.join('\n\n'))
}

copyDeclarations()
writeLicences(await writeCode(manifestIn('.')))
