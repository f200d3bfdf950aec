import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { renderScript } from '@keywright/migrate/internal'
import { versionOf } from '../../project/modules.js'
import { readMigratorRecord } from '../history.js'
import { wayBackBeside } from '../numbering.js'
import type { NewMigration, OrmContext, OrmMigrations, PastMigration } from '../orm.js'
import type { DrizzleConfig } from './config.js'
import { latestSnapshot, migrationsIn, openKit } from './migrations/kit.js'
import { JOURNAL, type KitJournal, migrationName } from './migrations/order.js'
import { assertInDatabase, assertSnapshotMatches } from './migrations/snapshots.js'
import { migratorLimits } from './migrator-limits.js'
import type { DrizzleSchema } from './schema.js'

const BASELINE = '-- The tables in this snapshot were there before the first migration.\nselect 1;\n'
const CATCH_UP =
  '-- The migration before this one dropped the columns. This one brings the snapshot up to date.\nselect 1;\n'

const NO_BASELINE =
  'The project had no migrations, so an empty one named baseline records the schema as it is. Do not use "drizzle-kit push" for this change: it would not keep the rows.'

const SILENT_KIT =
  'If a check of this migration fails, "drizzle-kit migrate" 0.31 exits with 1 and prints no reason. Drizzle\'s migrate() throws it as the "cause" of its error, and drizzle-kit 1.0 prints it.'

/** It catches every error of a migration, and drops it. No SQL can print past that. */
function hidesErrors({ project }: OrmContext): boolean {
  return versionOf(project, 'drizzle-kit')?.startsWith('0.31.') ?? false
}

export function migrationsOf(context: OrmContext, schema: DrizzleSchema): OrmMigrations {
  const { draft, catalog } = context
  const { config, tables } = schema
  return {
    migrateCommand: 'npx drizzle-kit migrate',
    review: (plan) => [
      ...(latestSnapshot(config.folder) || tables().length === 0 ? [] : [NO_BASELINE]),
      ...(plan.tables.length > 0 && hidesErrors(context) ? [SILENT_KIT] : []),
    ],
    firstRoute: () =>
      config.path === undefined
        ? {
            skipsMigration: true,
            whyApply: 'The project has no drizzle.config.ts, so no migration is written.',
          }
        : { begin: () => writeFirst(context, config) },
    async history(database): Promise<PastMigration[]> {
      // The migrator runs whatever is newer than its last record, so the first ones are those that ran.
      const done = await readMigratorRecord(database, catalog, config.ledger, 'created_at')
      const journal: KitJournal = JSON.parse(draft.read(join(config.folder, JOURNAL)) ?? '{}')
      return migrationsIn(config.folder).map((path, at) => {
        const name = migrationName(path)
        const when = journal.entries?.find(({ tag }) => tag === name)?.when
        const applied =
          done && (when === undefined ? at < done.length : done.some((time) => Number(time) >= when))
        return { name, text: draft.read(path) ?? '', applied }
      })
    },
    writeMigration: (migration) => writeMigration(context, schema, migration),
  }
}

/** Without a first migration, the snapshot of the setup would record tables that no migration creates. */
async function writeFirst(context: OrmContext, config: DrizzleConfig): Promise<string[]> {
  const kit = openKit(context, config)
  const first = await kit.generate('--name', 'first')
  kit.collect()
  kit.close()
  context.draft.save()
  return first === undefined ? [] : [kit.placeOf(first)]
}

/** drizzle-kit writes the journal and the snapshot from the edited schema, and its SQL is then replaced. */
async function writeMigration(
  context: OrmContext,
  { config, beforeDrops }: DrizzleSchema,
  { name, plan, marker, manual }: NewMigration,
): Promise<string[]> {
  const { draft, catalog } = context
  const kit = openKit(context, config)
  try {
    // A project that has only used `push` has no snapshot to compare with.
    const baseline = latestSnapshot(kit.folder) ? undefined : await kit.generate('--name', 'baseline')
    const snapshot = latestSnapshot(kit.folder)
    if (baseline) {
      assertInDatabase(snapshot, catalog)
      writeFileSync(baseline, BASELINE)
    }
    // Given a new column and a dropped one at once, drizzle-kit would ask whether that is a rename.
    const final = [...beforeDrops.keys()].map((path) => [path, draft.read(path) ?? ''] as const)
    for (const [path, text] of beforeDrops) draft.write(path, text)
    draft.save()
    const up =
      (await kit.generate('--name', name)) ?? ((await kit.generate('--name', name, '--custom')) as string)
    for (const [path, text] of final) draft.write(path, text)
    draft.save()
    const second = final.length > 0 ? await kit.generate('--name', `${name}_snapshot`) : undefined
    assertSnapshotMatches(snapshot, latestSnapshot(kit.folder), plan, manual, catalog)
    const down = wayBackBeside(config.folder, migrationName(up))
    const script = renderScript(plan, { transaction: 'inherited', separator: '--> statement-breakpoint' })
    writeFileSync(up, `-- ${marker}\n${script}`)
    const transaction = migratorLimits(context)?.forbidsSavepoints ? 'inherited' : 'own'
    draft.write(down, renderScript(plan, { transaction, direction: 'down' }))
    if (second) writeFileSync(second, CATCH_UP)
    kit.collect()
    draft.save()
    const placed = (file: string | undefined): string[] => (file ? [kit.placeOf(file)] : [])
    return [...placed(baseline), ...placed(up), down, ...placed(second)]
  } finally {
    kit.close()
  }
}
