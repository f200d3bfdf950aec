import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { AppWiring } from '../../init/wiring.js'
import { versionOf } from '../../project/modules.js'
import { bindingsOf, importName, relativeImport } from '../../source/imports.js'
import type { SourceFile } from '../../source/source-file.js'
import { CannotEdit } from '../orm.js'
import { locateSchema } from './config.js'
import { DIALECTS } from './dialects.js'
import { blocksOf, blockValue, type PrismaBlock } from './schema/blocks.js'
import { clientsIn, wireClient } from './wire/client.js'
import { addGenerator, prismaGenerate } from './wire/generator.js'

const NOT_FOUND = 'No "new PrismaClient" is found in this package. Make the client like this'

export function wire(wiring: AppWiring): void {
  const { context } = wiring
  const { project, draft, catalog } = context
  const { files } = locateSchema(context)
  wiring.schemaFiles.push(...files.map((path) => wiring.shown(path)))
  const sites = wiring
    .sources(/\bPrismaClient\b/)
    .flatMap((file) => clientsIn(file).map((_call, at) => ({ file, at })))
  // The application's own client comes before those of its scripts.
  const main = sites.find(({ file }) => /\bexports?\b/.test(file.text)) ?? sites[0]
  const blocks = files.flatMap((path) => blocksOf(draft, path))
  const output = addGenerator(context, blocks, main?.file)
  if (draft.changes().length > 0 || !existsSync(join(output, 'index.js')))
    wiring.afterSave = () => prismaGenerate(context, output)
  if (wiring.isDone) return
  const moduleFor = (file: SourceFile): string => relativeImport(project, file, join(output, 'index.ts'))
  const byHand = (module: string): string =>
    [
      `import { keywright } from '${module}'`,
      '',
      `const keys = keywright(${DIALECTS[catalog.dialect].adapter})`,
      'const prisma = new PrismaClient({ adapter: keys.adapter }).$extends(keys.extension)',
      'const kw = keys.bind(prisma)',
    ].join('\n')
  const hasRustEngine =
    versionOf(project, '@prisma/client')?.startsWith('6.') &&
    !blocks.some((block) => blockValue(block, 'engineType') === 'client')
  const hasSeveral = new Set(sites.flatMap(({ file }) => originsIn(file))).size > 1
  for (const { file, at } of sites)
    wiring.attempt(file, byHand(moduleFor(file)), () => {
      // The extension refuses every model that its own schema lacks.
      if (hasSeveral && !originsIn(file).every((origin) => originsOf(blocks).includes(origin)))
        throw new CannotEdit('This client may belong to another schema. If it does not, make it like this')
      if (hasRustEngine)
        throw new CannotEdit(
          'Prisma 6 needs engineType = "client" in its generator, and a driver adapter. Then run init again, or make the client like this',
        )
      wireClient(wiring, file, at, importName(file, moduleFor(file), 'keywright'))
    })
  if (sites.length === 0) wiring.leave(NOT_FOUND, byHand(`./${wiring.shown(output)}/index.js`))
}

/** The folder that names a generated client, however a path or an alias leads to it. */
const originOf = (path: string): string =>
  path.replace(/(\/(client|index|edge))*(\.[cm]?[jt]s)?\/?$/, '').replace(/.*\//, '')

function originsIn(file: SourceFile): string[] {
  return bindingsOf(file).flatMap(({ imported, module }) =>
    imported === 'PrismaClient' ? originOf(module) : [],
  )
}

function originsOf(blocks: readonly PrismaBlock[]): string[] {
  return blocks
    .filter((block) => /^prisma-client(-js)?$/.test(blockValue(block, 'provider') ?? ''))
    .map((block) => originOf(blockValue(block, 'output') ?? '@prisma/client'))
}
