// The commands that only read the journal.
import type { MigrationConnection } from '../connection.js'
import { Journal } from './journal.js'
import type { ChangeStatus, Verification } from './model.js'
import { catalogFor } from './read-catalog.js'
import { verify } from './verify.js'

/** The changes in the journal, newest first, whether `apply` or a generated migration made them. */
export async function changeStatus(connection: MigrationConnection): Promise<ChangeStatus[]> {
  const entries = await new Journal(connection, await catalogFor(connection)).entries()
  return entries.map((entry) => entry.status())
}

/** Compares the database with its state before the last applied change; `undefined` if there was none. */
export async function verifyChange(connection: MigrationConnection): Promise<Verification | undefined> {
  const last = await new Journal(connection, await catalogFor(connection)).latest()
  if (last?.state !== 'unfinished') return last && verify(last, false)
  const { title } = last.plan
  const message = `"${title}" is unfinished. Run "keywright finish" or "keywright abort".`
  return { title, ok: false, checks: [{ kind: 'constraints', table: '', ok: false, message }], left: [] }
}
