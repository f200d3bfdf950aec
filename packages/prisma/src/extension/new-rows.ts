import type { Engine, Row, Session, Task } from '@keywright/sql/internal'
import type { PrismaSession } from '../client/client-types.js'
import type { BoundModel } from '../client/models.js'
import { isAbsent } from './values.js'

/** A row that a call may create. */
export interface NewRow {
  /** What Prisma is given. */
  readonly data: Row
  /** The row as it will be stored, as far as that is known: derived keys are computed from it. */
  readonly values: Row
  /** Foreign keys that Prisma will copy from a related row, and does not accept in `data`. */
  readonly links: { readonly pairs: readonly (readonly [here: string, there: string])[]; readonly to: Row }[]
}

export interface Insert {
  readonly model: BoundModel
  readonly rows: readonly NewRow[]
}

/** Stands in for a foreign key that only the database knows, so that no key is drawn for it. */
const UNKNOWN: unique symbol = Symbol('unknown')

/** Gives every new row the keys that it lacks, and its first version. */
export function* fillKeys(
  engine: Engine<PrismaSession>,
  inserts: readonly Insert[],
  session: Session<PrismaSession>,
): Task<void> {
  for (const { model, rows } of inserts) {
    const keys = model.madeKeys
    const linked = rows.map((row) => gatherValues(row, keys))
    const version = model.version?.property
    if (keys.length === 0 && version === undefined) continue
    const values = rows.map((row) => row.values)
    yield* engine.keys.fill(model, values, session)
    for (const [at, row] of rows.entries()) {
      if (version !== undefined && version in row.values) row.data[version] = row.values[version]
      for (const { property } of keys) {
        if (row.values[property] === UNKNOWN) delete row.values[property]
        else if (!linked[at]?.includes(property)) row.data[property] = row.values[property]
      }
    }
  }
}

/** Completes `values`, and returns the fields that come from related rows. */
function gatherValues({ data, values, links }: NewRow, keys: BoundModel['keys']): string[] {
  for (const name in data) if (!isAbsent(data[name]) && data[name] !== null) values[name] = data[name]
  if (links.length === 0) return []
  return links.flatMap(({ pairs, to }) =>
    pairs.map(([here, there]) => {
      values[here] = to[there] ?? (keys.some((key) => key.property === here) ? UNKNOWN : undefined)
      return here
    }),
  )
}
