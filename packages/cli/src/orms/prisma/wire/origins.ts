// Which of a package's clients are generated from this schema. The extension refuses every model that it lacks.
import { dirname, resolve } from 'node:path'
import type { AppWiring } from '../../../init/wiring.js'
import { filesUnder } from '../../../project/files.js'
import { readText } from '../../../project/read-text.js'
import { bindingsOf } from '../../../source/imports.js'
import type { SourceFile } from '../../../source/source-file.js'
import { blockValue, type PrismaBlock } from '../schema/blocks.js'
import { isClientGenerator } from './engine.js'
import { outputOf } from './generator.js'
import { type ClientSite, sitesIn } from './sites.js'

/** `files` and `blocks` are the schema's. Each client that is left out gets a note. */
export function sitesOfSchema(
  wiring: AppWiring,
  files: readonly string[],
  blocks: readonly PrismaBlock[],
): ClientSite[] {
  const { project, draft } = wiring.context
  const generators = blocks.filter(isClientGenerator)
  const origins = generators.map((block) => originOf(blockValue(block, 'output') ?? '@prisma/client'))
  const hasOtherSchema = filesUnder(project.root, /\.prisma$/).some(
    (path) => !files.includes(path) && /^\s*generator\b/m.test(readText(path)),
  )
  const isOfAnother = (file: SourceFile): boolean =>
    hasOtherSchema && !modulesOf(file).every((module) => origins.includes(originOf(module)))

  // Where the client is generated as TypeScript, so is Keywright's code. A plain script that has a bundled copy of
  // the one has none of the other.
  const sources = generators
    .filter((block) => blockValue(block, 'provider') === 'prisma-client')
    .map(outputOf)
  const isInSource = (path: string): boolean => sources.some((folder) => folder && path.startsWith(folder))
  const hasCopy = (file: SourceFile): boolean =>
    !file.isTypeScript &&
    sources.length > 0 &&
    modulesOf(file).some(
      (module) => module.startsWith('.') && !isInSource(resolve(dirname(file.path), module)),
    )

  return sitesIn(project.root, draft).filter(({ file }) => {
    if (!isOfAnother(file) && !hasCopy(file)) return true
    wiring.notes.push(
      `${wiring.shown(file.path)} is left alone: its client is not the one that this schema generates.`,
    )
    return false
  })
}

/** The folder that names a generated client, however a path or an alias leads to it. */
function originOf(path: string): string {
  return path.replace(/(\/(client|index|edge))*(\.[cm]?[jt]s)?\/?$/, '').replace(/.*\//, '')
}

function modulesOf(file: SourceFile): string[] {
  return bindingsOf(file).flatMap(({ imported, module }) => (imported === 'PrismaClient' ? module : []))
}
