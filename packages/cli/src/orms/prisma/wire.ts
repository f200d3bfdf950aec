import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { AppWiring } from '../../init/wiring.js'
import { ProjectDraft } from '../../project/draft.js'
import { versionOf } from '../../project/modules.js'
import type { Project } from '../../project/project.js'
import { importName, relativeImport } from '../../source/imports.js'
import type { SourceFile } from '../../source/source-file.js'
import type { LoadedConfig } from '../loading/loaded-config.js'
import { locateSchema } from './config.js'
import { DIALECTS } from './dialects.js'
import { blocksOf, blockValue, type PrismaBlock } from './schema/blocks.js'
import { wireClient } from './wire/client.js'
import { giveAdapter, hasRustEngine, isClientGenerator, obstacleToMove, setEngine } from './wire/engine.js'
import { addGenerator, outputFor, prismaGenerate } from './wire/generator.js'
import { sitesOfSchema } from './wire/origins.js'
import { adapterOf, type ClientSite, isReplica, isWired, sitesIn } from './wire/sites.js'

const NOT_FOUND = 'No "new PrismaClient" is found in this package. Make the client like this'
const LIBRARY_CLIENT = /\bPrismaModule\b[^}]*\} from ['"]nestjs-prisma['"]/
const MOVED = 'The clients now use a driver adapter, which reads the URL in its own way'
/** A line of code, and no comment, that reads `meta.target` or takes `target` out of `meta`. */
const READS_TARGET = /^(?!\s*(\*|\/\/)).{0,200}(\bmeta\b.{0,60}\btarget\b|\btarget\b.{0,30}=.{0,30}\.meta\b)/m
const NO_TARGET =
  'With a driver adapter, the error P2002 has no meta.target: its columns or index are in meta.driverAdapterError.cause.constraint.'

export function wire(wiring: AppWiring): void {
  const { context } = wiring
  const { project, draft, catalog } = context
  const { files } = locateSchema(context)
  wiring.schemaFiles.push(...files.map((path) => wiring.shown(path)))
  const blocks = (): PrismaBlock[] => files.flatMap((path) => blocksOf(draft, path))
  const all = sitesOfSchema(wiring, files, blocks())
  const inApplication = all.filter(({ file }) => wiring.isApplication(file))
  // The application's own client comes before those of its scripts.
  const main = inApplication.find(({ file }) => /\bexports?\b/.test(file.text)) ?? inApplication[0]
  const [libraryUser] = wiring.sources(LIBRARY_CLIENT)
  const output = addGenerator(context, blocks(), main?.file)
  const byHand = [
    `import { keywright } from './${wiring.shown(output)}/index.js'`,
    '',
    `const keys = keywright(${DIALECTS[catalog.dialect].adapter})`,
    'const prisma = new PrismaClient({ adapter: keys.adapter }).$extends(keys.extension)',
    'const kw = keys.bind(prisma)',
  ].join('\n')

  const moves = hasRustEngine(project, blocks())
  const obstacle = moves ? obstacleToMove(wiring, all) : undefined
  if (libraryUser) {
    const reason =
      'nestjs-prisma makes the client where init cannot edit it. Provide a PrismaService of your own, and run init again. Or make the client like this'
    wiring.leave(reason, byHand, wiring.shown(libraryUser.path))
  } else if (!main) {
    if (!wiring.isDone) wiring.leave(NOT_FOUND, byHand)
  } else if (obstacle) {
    const remedy =
      'Change that, and run init again. Or set engineType = "client", and make each client like this'
    wiring.leave(`Keywright does not run on Prisma 6's Rust engine, and ${obstacle}. ${remedy}`, byHand)
  } else {
    if (moves) move(wiring, all, blocks)
    // A test's client writes rows too, unless it is given a mock. One that has just got its adapter is not.
    const sites = (moves ? all : inApplication).filter((site) => !isWired(site) && !isReplica(site))
    const moduleFor = (file: SourceFile): string =>
      relativeImport(project, file, join(outputFor(context, blocks(), file), 'index.ts'))
    for (const site of sites) {
      const module = moduleFor(site.file)
      wiring.attempt(site.file, byHand, () =>
        wireClient(wiring, site, importName(site.file, module, 'keywright')),
      )
    }
  }
  const isGenerated = ['index.js', 'index.ts'].some((name) => existsSync(join(output, name)))
  if (draft.changes().length > 0 || !isGenerated) wiring.afterSave = () => prismaGenerate(context, output)
}

function move(wiring: AppWiring, sites: readonly ClientSite[], blocks: () => PrismaBlock[]): void {
  const datasource = blocks().find(({ kind }) => kind === 'datasource') as PrismaBlock
  for (const site of sites) if (!adapterOf(site)) giveAdapter(wiring, site, datasource)
  // An edit moves the blocks behind it, so the last one goes first.
  for (const generator of blocks().filter(isClientGenerator).reverse()) setEngine(wiring, generator)
  const { caution } = DIALECTS[wiring.context.catalog.dialect].successor
  wiring.notes.push(`${MOVED}: ${caution}.`)
  const readers = wiring.sources(READS_TARGET).map(({ path }) => wiring.shown(path))
  if (readers.length > 0)
    wiring.notes.push(`${NO_TARGET} Change the code that reads it, in ${readers.join(', ')}.`)
}

/** The adapter that a project on the Rust engine has yet to install, in the release of its client. */
export async function missingPackages(
  project: Project,
  config: () => Promise<LoadedConfig | undefined>,
): Promise<string[]> {
  const version = versionOf(project, '@prisma/client') ?? ''
  if (!version.startsWith('6.')) return []
  const draft = new ProjectDraft()
  const blocks = locateSchema({ project, loaded: await config() }).files.flatMap((path) =>
    blocksOf(draft, path),
  )
  const provider = blockValue(
    blocks.find(({ kind }) => kind === 'datasource'),
    'provider',
  )
  const module = Object.values(DIALECTS).find((each) => each.provider === provider)?.successor.module
  const isNeeded =
    hasRustEngine(project, blocks) && sitesIn(project.root, draft).some((site) => !adapterOf(site))
  if (!module || !isNeeded || versionOf(project, module)?.startsWith('6.')) return []
  return [`${module}@~${version.split('.').slice(0, 2).join('.')}`]
}
