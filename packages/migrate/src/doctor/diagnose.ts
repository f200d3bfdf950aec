import type { Catalog } from '../catalog/catalog.js'
import { familyOf } from '../catalog/types.js'
import type { MigrationConnection } from '../connection.js'
import { catalogOf, databases } from '../databases/index.js'
import { checkCollations } from './checks/collation.js'
import { checkEpochs } from './checks/epochs.js'
import { checkForeignKeyTypes } from './checks/foreign-key-type.js'
import { checkHeadroom } from './checks/headroom.js'
import { checkExposed, checkSetUp, checkUnfinished } from './checks/own-tables.js'
import { checkPrimaryKeys } from './checks/primary-key.js'
import { checkSequences } from './checks/sequence-behind.js'
import { checkUndeclaredReferences } from './checks/undeclared-references.js'
import { checkRounding } from './checks/unsafe-number.js'
import { checkRandomKeys, checkUuidTypes } from './checks/uuids.js'
import { checkVersions } from './checks/versions.js'
import { Examination } from './examination.js'
import type { Diagnosis, ProjectFacts } from './model.js'
import { sampleKeys, seekable } from './read/index-ends.js'
import { readIntegerKeys } from './read/integer-keys.js'
import { readRecords } from './read/own-records.js'
import { ProbeReader } from './read/reader.js'

interface DiagnoseOptions {
  /** Reads the project's source. Without it, only the database is examined. */
  project?(catalog: Catalog): ProjectFacts | undefined | Promise<ProjectFacts | undefined>
}

const NO_PROJECT: ProjectFacts = { keys: [], declared: [], references: [], needs: [], rounding: [] }

/**
 * Finds what is wrong with a database's keys. It writes nothing, and reads a bounded number of rows from each
 * table. On MySQL it leaves settings of the session changed. Throws `FORMAT_TOO_NEW`.
 */
export async function diagnose(
  connection: MigrationConnection,
  options: DiagnoseOptions = {},
): Promise<Diagnosis> {
  const nowMs = Date.now()
  const database = databases[connection.dialect]
  const catalog = catalogOf(await database.introspect(connection, [], 'quick'))
  const reader = new ProbeReader(connection, database.examining(catalog).beginReading)
  const records = await readRecords(reader, catalog)
  const exam = new Examination(catalog, reader, records, (await options.project?.(catalog)) ?? NO_PROJECT)
  const integers = await readIntegerKeys(exam)
  const textual = exam.keys().filter(({ column }) => ['text', 'uuid', 'binary'].includes(familyOf(column)))
  const sampled = await sampleKeys(exam, seekable(exam, textual))
  const findings = [
    ...checkUnfinished(exam),
    ...checkSetUp(exam),
    ...(await checkExposed(exam)),
    ...(await checkHeadroom(exam, integers)),
    ...checkSequences(exam, integers),
    ...(await checkForeignKeyTypes(exam, integers)),
    ...(await checkCollations(exam, sampled)),
    ...(await checkPrimaryKeys(exam)),
    ...checkVersions(exam),
    ...(await checkEpochs(exam, integers, nowMs)),
    ...checkRounding(exam, integers),
    ...checkUuidTypes(exam, sampled),
    ...(await checkRandomKeys(exam, sampled, nowMs)),
    ...(await checkUndeclaredReferences(exam)),
  ]
  return { tables: exam.tables.length, findings, unchecked: reader.unchecked }
}
