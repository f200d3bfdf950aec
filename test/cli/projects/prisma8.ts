import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Column, Table } from '@keywright/migrate/internal'
import { vi } from 'vitest'
import type { Database } from '../../harness/index.ts'
import { hasPrisma8 } from '../../harness/selection.ts'
import { newProject, writeFiles } from '../run.ts'
import { type CreateProject, camel, load, type OrmProject, pascal, typeOf } from './project.ts'

export const kinds = hasPrisma8 ? (['postgres'] as const) : []

export const HEAD = '// use prisma-8\n\ncapabilities {\n  +postgres15\n  +postgresDriver\n}\n'

/** `prisma/config` only passes this function on, and the `prisma` package in node_modules is version 7. */
export const configText = (contract = "'./src/contract.prisma'", imports = '') =>
  `import { definePrismaConfig } from '@prisma/cli-engine'
import { defineConfig as ormConfig } from '@prisma/orm-postgres/config'
${imports}
export default definePrismaConfig({
  orm: ormConfig({
    contract: ${contract},
    db: { connection: process.env.PRISMA8_URL },
  }),
})
`

/** The configuration of `src/contract.ts`. It imports the file, as Prisma takes a path only from Node 22.18 on. */
export const BUILDER_CONFIG = configText(
  "typescriptContract(contract, 'src/contract.json')",
  `import { typescriptContract } from '@prisma/orm-family-sql/contract-ts/config-types'
import { contract } from './src/contract.ts'
`,
)

/** As "prisma orm init" writes it. */
export const CLIENT = `import postgres from '@prisma/orm-postgres/runtime';
import { contractFromJson } from '@prisma/orm-postgres/static';
import type { Contract } from './contract.d';
import contractJson from './contract.json' with { type: 'json' };

export const contract = contractFromJson<Contract>(contractJson);

export const db = postgres({
  contract,
  url: process.env['PRISMA8_URL']!,
});
`

export const projectFiles = ({ url }: Database, files: Record<string, string>) => ({
  '.env': `PRISMA8_URL=${url}\n`,
  'prisma.config.ts': configText(),
  'src/db.ts': CLIENT,
  ...files,
})

export const DEPENDENCIES = ['@prisma/orm-postgres', 'keywright']

/** Runs in a project's folder with its variables. Calls must not overlap. */
export async function inFolder<Result>(folder: string, work: () => Promise<Result>) {
  const home = process.cwd()
  process.chdir(folder)
  vi.stubEnv('PRISMA8_URL', /=(.*)/.exec(readFileSync('.env', 'utf8'))![1])
  vi.stubEnv('PRISMA_DISABLE_TELEMETRY', '1')
  // Prisma moves its `db` ref only outside CI.
  vi.stubEnv('CI', 'false')
  try {
    return await work()
  } finally {
    vi.unstubAllEnvs()
    process.chdir(home)
  }
}

/** The JSON document of one of Prisma 8's own commands. It runs in this process, which saves seconds each time. */
export async function tryPrisma(folder: string, command: string) {
  const { runOrmBin } = await import('@prisma/orm-toolchain/cli')
  const { argv } = process
  let text = ''
  const spy = vi.spyOn(process.stdout, 'write').mockImplementation((chunk) => {
    text += chunk
    return true
  })
  process.argv = [process.execPath, 'prisma', ...command.split(' '), '--json']
  try {
    await inFolder(folder, runOrmBin)
    return { ...JSON.parse(text.trim().split('\n').at(-1)!), status: process.exitCode ?? 0 }
  } finally {
    spy.mockRestore()
    process.argv = argv
    process.exitCode = undefined
  }
}

/** The result of a command that has to succeed. */
export async function prisma(folder: string, command: string) {
  const answer = await tryPrisma(folder, command)
  if (answer.status !== 0) throw new Error(`prisma ${command} failed: ${JSON.stringify(answer)}`)
  return answer.result
}

/** Emits a contract that uses Keywright, in a folder that has no configuration. */
export async function emitContract(folder: string, file: string) {
  const config = configText(
    `'./${file}', extensions: [keywrightExtension]`,
    "import { keywrightExtension } from 'keywright/prisma8'",
  )
  writeFiles(folder, { '.env': 'PRISMA8_URL=\n', 'emit.config.mjs': config })
  await prisma(folder, 'contract emit --config emit.config.mjs')
}

/** What Prisma would still do, by the migrations and by the database. Throws unless its strict check passes. */
export async function drift(folder: string): Promise<string[]> {
  await prisma(folder, 'db verify --strict')
  const planned = await prisma(folder, 'migration plan')
  const updated = await prisma(folder, 'db update --dry-run')
  const operations = [...(planned.noOp ? [] : [{ label: 'a migration' }]), ...updated.operations]
  return operations.map(({ label }) => label)
}

/** The folder of the migration that was made last. */
export function lastMigration(folder: string) {
  const app = join(folder, 'migrations/app')
  const made = (name: string) => JSON.parse(readFileSync(join(app, name, 'migration.json'), 'utf8')).createdAt
  const names = readdirSync(app).filter((name) => name !== 'refs')
  return join(app, names.sort((a, b) => made(a).localeCompare(made(b))).at(-1)!)
}

/** The exports of `src/db.ts` as it stands now, for as long as `work` takes. */
export async function withClient(folder: string, work: (client: { db: any; kw: any }) => Promise<void>) {
  const client = await inFolder(folder, () => load(folder, "export * from './src/db.ts'"))
  await work(client).finally(() => client.kw.close().then(() => client.db.close()))
}

function field(table: Table, column: Column) {
  const { kind, size } = typeOf(column)
  const [precision, scale] = size?.split(',') ?? []
  const type = {
    int: 'Int',
    varchar: `String(storage: varchar, length: ${size})`,
    time: 'TimestampJsDate',
    decimal: `Decimal(as: string, precision: ${precision}, scale: ${scale})`,
  }[kind]
  const isKey = table.primaryKey!.columns.join() === column.name
  const id = `${isKey ? '@id' : ''}${column.generator ? ' @default(autoincrement())' : ''}`
  return `${camel(column.name)} ${type}${column.nullable ? '?' : ''} ${id} @map("${column.name}")`
}

function model(table: Table, tables: readonly Table[]) {
  const list = (columns: readonly string[]) => `[${columns.map(camel).join(', ')}]`
  const action = (name: string) => pascal(name.replace(' ', '_'))
  const relations = table.foreignKeys.map(({ target, columns, targetColumns, onDelete, onUpdate }) => {
    const optional = table.columns.find((column) => column.name === columns[0])!.nullable ? '?' : ''
    return `to${pascal(target.name)} ${pascal(target.name)}${optional} @relation("${table.name}_${target.name}", fields: ${list(columns)}, references: ${list(targetColumns)}, onDelete: ${action(onDelete)}, onUpdate: ${action(onUpdate)}, index: false)`
  })
  const children = tables.filter(({ foreignKeys }) =>
    foreignKeys.some(({ target }) => target.name === table.name),
  )
  const lines = [
    ...table.columns.map((column) => field(table, column)),
    ...relations,
    ...children.map(({ name }) => `all${pascal(name)} ${pascal(name)}[] @relation("${name}_${table.name}")`),
    ...(table.primaryKey!.columns.length > 1 ? [`@@id(${list(table.primaryKey!.columns)})`] : []),
    ...table.indexes.map(({ name, columns }) => `@@index(${list(columns)}, map: "${name}")`),
    `@@map("${table.name}")`,
  ]
  return `model ${pascal(table.name)} {\n  ${lines.join('\n  ')}\n}\n`
}

const WIRED_CLIENT = `import { keywright, withKeywright } from 'keywright/prisma8'
${CLIENT.replace('postgres({', 'withKeywright(postgres)({')}export const kw = keywright(db)
`

export const createProject: CreateProject = async (database, tables) => {
  const contract = [HEAD, ...tables.map((table) => model(table, tables))].join('\n')
  const files = { 'src/contract.prisma': contract, 'src/db.ts': WIRED_CLIENT }
  const folder = newProject(projectFiles(database, files), DEPENDENCIES)
  await prisma(folder, 'contract emit')
  await prisma(folder, 'db sign')
  await prisma(folder, 'migration plan --name baseline')
  return projectAt(folder, database)
}

function projectAt(folder: string, database: Database): OrmProject {
  const source = () => readFileSync(join(folder, 'src/contract.prisma'), 'utf8')
  /** The contract at each migration so far, as version control would have it. */
  const versions = [source()]
  return {
    folder,
    async migrate() {
      await prisma(folder, 'db migrate')
      versions.push(source())
    },
    drift: () => drift(folder),
    async undo() {
      const last = lastMigration(folder)
      await database.exec(readFileSync(join(last, 'down.sql'), 'utf8'))
      rmSync(last, { recursive: true })
      writeFiles(folder, { 'src/contract.prisma': versions.at(-2)! })
      await prisma(folder, 'contract emit')
      await prisma(folder, 'db sign')
    },
    use: (work) =>
      withClient(folder, ({ db, kw }) =>
        work({
          insert: (name, row) => db.orm.public[name].create(row),
          find: (name, where) => db.orm.public[name].where(where).first(),
          update: (name, where, changes) => db.orm.public[name].where(where).updateFirst(changes),
          keyMap: (name) => kw.keyMap(name, name),
        }),
      ),
  }
}
