import { writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { renderScript } from '@keywright/migrate/internal'
import type { NewMigration, OrmContext } from '../orm.js'
import type { DrizzleConfig } from './config.js'
import { latestSnapshot, openKit } from './kit.js'
import { assertInDatabase, assertSnapshotMatches } from './snapshots.js'

const BASELINE = '-- The tables in this snapshot were there before the first migration.\nselect 1;\n'
const CATCH_UP =
  '-- The migration before this one dropped the columns. This one brings the snapshot up to date.\nselect 1;\n'

/** drizzle-kit writes the journal and the snapshot from the edited schema, and its SQL is then replaced. */
export async function writeMigration(
  { project, draft, catalog }: OrmContext,
  config: DrizzleConfig,
  { name, plan, marker, manual }: NewMigration,
  beforeDrops: ReadonlyMap<string, string>,
): Promise<string[]> {
  const kit = openKit(project, draft, config)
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
    assertSnapshotMatches(snapshot, latestSnapshot(kit.folder), plan, manual)
    const down =
      basename(up) === 'migration.sql' ? join(dirname(up), 'down.sql') : up.replace(/\.sql$/, '.down.sql')
    const script = renderScript(plan, { transaction: 'inherited', separator: '--> statement-breakpoint' })
    writeFileSync(up, `-- ${marker}\n${script}`)
    writeFileSync(down, renderScript(plan, { transaction: 'own', direction: 'down' }))
    if (second) writeFileSync(second, CATCH_UP)
    kit.collect()
    draft.save()
    return [baseline, up, down, second].flatMap((file) => (file ? kit.placeOf(file) : []))
  } finally {
    kit.close()
  }
}
