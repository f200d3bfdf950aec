import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { invalid } from './annotations.js'
import type { GenerateRequest } from './dmmf.js'
import { HEADER, type ModuleTarget } from './render.js'

const FILES: readonly string[] = ['index.js', 'index.ts', 'index.d.ts']
const OWN_MANIFEST: string = fileURLToPath(new URL('../../package.json', import.meta.url))

export function targetOf({ generator, datamodel }: GenerateRequest, folder: string): ModuleTarget {
  const { moduleFormat = moduleFormatAt(folder), generatedFileExtension, ...unknown } = generator.config
  for (const name in unknown)
    throw invalid(
      `The generator has no setting "${name}". It takes output, moduleFormat and generatedFileExtension.`,
    )
  if (moduleFormat !== 'esm' && moduleFormat !== 'cjs') throw invalid('moduleFormat must be "esm" or "cjs".')
  if (generatedFileExtension !== undefined && generatedFileExtension !== 'ts')
    throw invalid('generatedFileExtension must be "ts", or be left out.')
  // Prisma's list of other generators is empty under "prisma generate --generator keywright".
  const typescript = generatedFileExtension === 'ts' || /^\s*provider\s*=\s*"prisma-client"/m.test(datamodel)
  return { from: packageName(folder), moduleFormat, typescript }
}

/** How Node will load a .js file in this folder. */
function moduleFormatAt(folder: string): ModuleTarget['moduleFormat'] {
  const manifest = join(folder, 'package.json')
  if (!existsSync(manifest)) return dirname(folder) === folder ? 'cjs' : moduleFormatAt(dirname(folder))
  return JSON.parse(readFileSync(manifest, 'utf8').replace(/^\uFEFF/, '')).type === 'module' ? 'esm' : 'cjs'
}

/** The name under which the output folder finds this very copy of the runtime. */
function packageName(folder: string): string {
  const resolve = (from: string | undefined, name: string): string | undefined => {
    try {
      return from && realpathSync(createRequire(from).resolve(name))
    } catch {
      return undefined
    }
  }
  const file = join(folder, 'index.js')
  const reached = resolve(resolve(file, 'keywright/prisma'), '@keywright/prisma/package.json')
  if (reached === OWN_MANIFEST) return 'keywright/prisma'
  const bundled = /[\\/]keywright[\\/]node_modules[\\/]@keywright[\\/]/.test(OWN_MANIFEST)
  return bundled ? 'keywright/prisma' : '@keywright/prisma'
}

/** Replaces an earlier run's files, and never anyone else's. */
export function writeOutput(folder: string, files: Readonly<Record<string, string>>): void {
  const existing = FILES.filter((name) => existsSync(join(folder, name)))
  const isOurs = (name: string): boolean => {
    const text = readFileSync(join(folder, name), 'utf8')
    // A compiler that writes beside index.ts may drop the comment.
    return (
      text.includes(HEADER) ||
      (/keywright\/prisma["']/.test(text) && /defineKeywright|Keywright<Models/.test(text))
    )
  }
  const foreign = existing.find((name) => !isOurs(name))
  if (foreign) {
    throw invalid(
      `${join(folder, foreign)} was not written by this generator. Give it an output folder of its own.`,
    )
  }
  mkdirSync(folder, { recursive: true })
  for (const name of existing) if (!(name in files)) rmSync(join(folder, name))
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text)
}
