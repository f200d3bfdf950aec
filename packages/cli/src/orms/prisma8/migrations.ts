// Writes a migration with Prisma 8's own commands: "contract emit" compiles the edited contract, "migration new" makes
// an empty migration that ends there, and running the filled migration.ts gives ops.json and the hashes.
import { join } from 'node:path'
import { renderScript } from '@keywright/migrate/internal'
import { journalTable } from '@keywright/sql/internal'
import { refusal } from '../../terminal/refusal.js'
import { readMigratorRecord } from '../history.js'
import { findTable } from '../names.js'
import {
  CannotEdit,
  type NewMigration,
  type OrmContext,
  type OrmMigrations,
  type PastMigration,
  type SchemaEditor,
} from '../orm.js'
import { askFor } from '../validation.js'
import { renamePrimaryKey } from './dialects.js'
import { misfits } from './migrations/fit.js'
import {
  APP_SPACE,
  EMPTY,
  isInGraph,
  type MigrationEdge,
  originOf,
  readEdges,
  routesFrom,
  snapshotAt,
} from './migrations/graph.js'
import { filled } from './migrations/migration-file.js'
import { type PrismaCommands, withPrisma } from './migrations/session.js'
import { tablesOf } from './schema/contract.js'
import { type CompiledSchema, RECORDS_SCHEMA } from './schema.js'

const SIGNATURES = { schema: RECORDS_SCHEMA, name: 'signatures' }
const PACKAGE_FILES = ['migration.ts', 'ops.json', 'migration.json']
const WAY_BACK =
  '-- Run this, delete its folder, restore the contract, and run "prisma contract emit" and "prisma db sign".\n'

export function migrationsOf(
  context: OrmContext,
  schema: CompiledSchema,
  editor: SchemaEditor,
): OrmMigrations {
  const { draft, catalog, out } = context
  if (out !== undefined && out !== schema.migrations)
    throw refusal(
      'Prisma 8 reads migrations only where its configuration says. Set migrations.dir there, in place of --out.',
    )
  const written = schema.contract.storage.storageHash
  /** `history` reads it, which every command asks for before it writes. */
  let signed = EMPTY

  return {
    migrateCommand: 'npx prisma db migrate',
    recordsEdits: true,
    async history(database): Promise<PastMigration[]> {
      const signatures = await readMigratorRecord(
        database,
        catalog,
        SIGNATURES,
        'core_hash',
        `space <> '${APP_SPACE}'`,
      )
      signed = signatures?.[0] ?? EMPTY
      const edges = readEdges(schema.migrations)
      const waiting = routesFrom(edges, signed).get(originOf(edges, written, signed) ?? '')
      // They are replayed in this order, which their names need not have.
      const ordered = [...edges.filter((edge) => !waiting?.includes(edge)), ...(waiting ?? [])]
      return ordered.map((edge) => ({
        name: edge.name,
        text:
          draft.read(join(edge.folder, 'migration.ts')) ?? draft.read(join(edge.folder, 'ops.json')) ?? '',
        applied: waiting && !waiting.includes(edge),
      }))
    },
    async writeMigration(migration): Promise<string[]> {
      if (migration.manual.length > 0)
        throw refusal(
          `The contract cannot be edited safely, so nothing was written. ${askFor(migration.manual)}`,
        )
      const isFirst = readEdges(schema.migrations).length === 0
      const baseline = isFirst ? await writeBaseline(context, written, signed) : []
      const writer = new MigrationWriter(context, schema, migration, signed)
      const files = (await writer.write()) ?? (await writer.writeStamped(editor))
      return [...baseline, ...files]
    },
  }
}

/** A first migration, which makes the contract as it is before Keywright's edits. A signed database passes over it. */
async function writeBaseline(context: OrmContext, written: string, signed: string): Promise<string[]> {
  const hasTables = context.catalog.tables.some(
    ({ name, schema }) => !schema && !/^(keywright_|_)/.test(name),
  )
  if (signed === EMPTY ? hasTables : signed !== written)
    throw refusal(
      'The project has no migrations, and the database is not signed for the contract as it is written. Run "npx prisma contract emit" and "npx prisma db sign" first.',
    )
  return withPrisma(context, async (prisma) => {
    await prisma.emitContract()
    const folder = await prisma.makeMigration(['plan', '--from', EMPTY, '--name', 'baseline'])
    return PACKAGE_FILES.map((name) => join(folder, name))
  })
}

class MigrationWriter {
  readonly #edges: readonly MigrationEdge[]
  readonly #origin: string

  constructor(
    private readonly context: OrmContext,
    private readonly schema: CompiledSchema,
    private migration: NewMigration,
    signed: string,
  ) {
    this.#edges = readEdges(schema.migrations)
    const origin = originOf(this.#edges, schema.contract.storage.storageHash, signed)
    if (origin === undefined)
      throw refusal(
        'No migration leads to the contract as it is written, and the migrations have several ends. Run "npx prisma migration plan --from <migration>" first.',
      )
    this.#origin = origin
  }

  /** Gives the files, or nothing if Prisma would not run a migration that ends at the edited contract. */
  write(): Promise<string[] | undefined> {
    this.context.draft.save()
    return withPrisma(this.context, async (prisma) => {
      const edited = await prisma.emitContract()
      const origin = snapshotAt(this.schema.migrations, this.#origin)
      const { plan } = this.migration
      const differences = misfits(this.context.catalog, plan, origin, edited)
      if (differences.length > 0) throw unfit(differences)
      const { storageHash } = edited.storage
      if (plan.steps.length === 0 && storageHash === this.#origin) return []
      return isInGraph(this.#edges, storageHash) ? undefined : this.#writePackage(prisma)
    })
  }

  /**
   * New keys of the same type leave the storage as it was, and other changes bring an earlier one back. The migrator
   * would pass over those. A new name for the journal's primary key makes the hash new.
   */
  async writeStamped(editor: SchemaEditor): Promise<string[]> {
    const isDeclared = findTable(this.context.catalog, tablesOf(this.schema.contract), journalTable)
    if (!isDeclared)
      throw refusal(
        'Prisma would pass over this migration, as the contract lacks Keywright\'s tables. Run "npx keywright init" first.',
      )
    const name = `${journalTable.name}_pkey_${this.#edges.length}`
    try {
      editor.table(journalTable).setPrimaryKey?.({ name, columns: journalTable.primaryKey })
    } catch (error) {
      if (!(error instanceof CannotEdit)) throw error
      throw refusal(
        `The primary key of ${journalTable.name} has to be named ${name} in the contract, but ${error.message}.`,
      )
    }
    const { plan } = this.migration
    const sql = [renamePrimaryKey(journalTable.name, name)]
    const reason = "Names the journal's primary key as the contract does."
    const steps = [...plan.steps, { kind: 'schema', lock: 'access exclusive', reason, sql } as const]
    this.migration = { ...this.migration, plan: { ...plan, steps } }
    const files = await this.write()
    if (files) return files
    throw refusal(
      `Prisma would pass over this migration. Give the primary key of ${journalTable.name} a new name in the contract.`,
    )
  }

  async #writePackage(prisma: PrismaCommands): Promise<string[]> {
    const { draft } = this.context
    const { name, plan } = this.migration
    // A folder's name tells the time only to the minute.
    const namesakes = this.#edges.filter((edge) => edge.name.includes(name)).length
    const slug = namesakes === 0 ? name : `${name}_${namesakes + 1}`
    const folder = await prisma.makeMigration(['new', '--from', this.#origin, '--name', slug])
    const files = PACKAGE_FILES.map((file) => join(folder, file))
    // An empty migration only has Prisma check the database, and sign it.
    if (plan.steps.length === 0) return files
    const [source, down] = [files[0] as string, join(folder, 'down.sql')]
    draft.write(source, filled(draft.read(source) ?? '', this.migration))
    draft.write(down, WAY_BACK + renderScript(plan, { transaction: 'own', direction: 'down' }))
    draft.save()
    await prisma.emitMigration(source)
    return [...files, down]
  }
}

function unfit(differences: readonly string[]): Error {
  return refusal(
    `The contract would not fit the database after this migration, so nothing was written:${differences.map((line) => `\n  ${line}.`).join('')}\nIf you have edited it, run "npx prisma migration plan" and "npx prisma db migrate" for those edits first.`,
  )
}
