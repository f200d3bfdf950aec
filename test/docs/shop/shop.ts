// The application in which the pages are followed: a project outside the repository, and its database.
import { cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { projectAt as drizzleProjectAt } from '../../cli/projects/drizzle.ts'
import { projectAt as prismaProjectAt } from '../../cli/projects/prisma.ts'
import { engineFor } from '../../cli/projects/prisma-engine.ts'
import { createDatabase, type Database, type OrmName } from '../../harness/index.ts'
import { freePort } from '../../harness/servers/program.ts'
import { packed } from '../../packaging/packed.ts'
import { Project } from '../../packaging/project.ts'
import { drizzle } from './drizzle.ts'
import type { OrmApp } from './orm-app.ts'
import { prisma } from './prisma.ts'
import { TABLES } from './tables.ts'
import { typeorm } from './typeorm.ts'

export const APPS: Record<OrmName, OrmApp> = { drizzle, prisma, typeorm }

const TOOLS = ['pg', 'tsx', '@types/node', '@types/pg']

const COMPILER_OPTIONS = {
  module: 'nodenext',
  target: 'es2022',
  types: ['node'],
  noEmit: true,
  skipLibCheck: true,
  strict: true,
  experimentalDecorators: true,
  useDefineForClassFields: false,
}

/** Installs this checkout's tarball once, for all shops. The repository lends the other packages. */
export async function installKeywright(): Promise<Project> {
  const installation = new Project()
  await installation.install(await packed(), { npm_config_legacy_peer_deps: 'true' })
  const ormPackages = Object.values(APPS).flatMap((app) => app.packages)
  installation.link(...ormPackages, ...TOOLS, '.bin/tsx', '.bin/prisma', '.bin/drizzle-kit')
  return installation
}

export class Shop {
  readonly project = new Project()
  /** What the pages have set with `export`. */
  readonly variables: Record<string, string> = {}
  readonly orm: OrmName
  readonly database: Database
  /** A free port, for the 3000 of the pages. */
  readonly port: string

  private constructor(orm: OrmName, database: Database, port: number) {
    this.orm = orm
    this.database = database
    this.port = String(port)
  }

  private static async withTables(orm: OrmName): Promise<Shop> {
    const shop = new Shop(orm, await createDatabase('postgres'), await freePort())
    await shop.database.exec(TABLES)
    return shop
  }

  /** A shop that has Keywright installed, and does not use it yet. */
  static async create(orm: OrmName, installation: Project): Promise<Shop> {
    const shop = await Shop.withTables(orm)
    const { project } = shop
    const { packages, files } = APPS[orm]
    const dependencies = Object.fromEntries(['keywright', ...packages, ...TOOLS].map((name) => [name, '*']))
    project.write('package.json', JSON.stringify({ name: 'shop', type: 'module', dependencies }))
    project.write('tsconfig.json', JSON.stringify({ compilerOptions: COMPILER_OPTIONS, include: ['src'] }))
    for (const [name, text] of Object.entries(files)) project.write(name, text)
    symlinkSync(join(installation.folder, 'node_modules'), shop.path('node_modules'), 'junction')
    if (orm === 'prisma') await prismaProjectAt(project.folder, shop.database)
    if (orm === 'drizzle') await shop.writeDrizzleMigration('baseline', 'select 1;\n')
    return shop
  }

  /** The same files, on a new database that has had their migrations. */
  async copy(): Promise<Shop> {
    const shop = await Shop.withTables(this.orm)
    cpSync(this.project.folder, shop.project.folder, { recursive: true, verbatimSymlinks: true })
    if (this.orm === 'prisma') await prismaProjectAt(shop.project.folder, shop.database)
    if (this.orm === 'drizzle') await drizzleProjectAt(shop.project.folder, shop.database).migrate()
    if (this.orm === 'typeorm') await shop.migrate()
    return shop
  }

  path(file: string): string {
    return join(this.project.folder, file)
  }

  read(file: string): string {
    return readFileSync(this.path(file), 'utf8')
  }

  /** Runs a line in a shell, and gives all that it printed. The PATH stands in for npx, which is slow to start. */
  type(command: string): Promise<string> {
    return this.project.run(['sh', '-c', `{ ${command.replace(/^npx /, '')}\n} 2>&1`], {
      ...this.variables,
      PATH: this.project.bin('') + delimiter + process.env.PATH,
      NO_COLOR: '1',
      DATABASE_URL: this.database.url,
      CHECKPOINT_DISABLE: '1',
      // `prisma generate` does not run that engine, and now does not fetch it. Nor may npx fetch anything.
      PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
      npm_config_offline: 'true',
    })
  }

  async migrate(): Promise<void> {
    let command = APPS[this.orm].migrate
    if (this.orm === 'prisma') {
      // The native schema engine is a download, so its WebAssembly build stands in for `migrate deploy`.
      await engineFor(this.project.folder, this.database).migrate()
      command = command.replace('npx prisma migrate deploy && ', '')
    }
    await this.type(command)
  }

  /** Has drizzle-kit record the schema as it is, and puts this SQL in place of what it writes. */
  async writeDrizzleMigration(name: string, sql: string): Promise<void> {
    await this.type(`npx drizzle-kit generate --name ${name}`)
    const file = readdirSync(this.path('drizzle')).find((each) => each.endsWith(`_${name}.sql`))
    this.project.write(`drizzle/${file}`, sql)
  }

  async remove(): Promise<void> {
    this.project.remove()
    await this.database.drop()
  }
}
