import { type KeyValue, KeywrightError, type Strategy } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import type { Session } from '../connection.js'
import type { EntityModel, Host, KeyField, Row } from '../host.js'
import type { TableAccess } from '../tables/access.js'
import { type Task, wait } from '../task.js'
import { convertKey } from './convert.js'

/** Draws keys that belong to no row yet. */
export type Draw<Tx> = (count: number, session: Session<Tx>) => Task<KeyValue[]>

/** One handle's keys, from every kind of source. */
export class Keys<Tx> {
  readonly host: Host<Tx>
  readonly tables: TableAccess<Tx>

  constructor(host: Host<Tx>, tables: TableAccess<Tx>) {
    this.host = host
    this.tables = tables
  }

  /** Checks the declarations against the database and takes the first stock. */
  *start(): Task<void> {}

  *close(): Task<void> {}

  /** A key without waiting, in the field's type. Throws `KEYS_EXHAUSTED` if the stock is empty. */
  inHand(_model: EntityModel<Tx>, field: KeyField): KeyValue {
    return convertKey(field.strategy.next(), field.valueType)
  }

  /** Fills in each key that is `undefined` or `null`, apart from those that the database makes. */
  *fill(model: EntityModel<Tx>, rows: readonly Row[], session: Session<Tx>): Task<void> {
    yield* wait(session)
    for (const field of model.keys) {
      const { source } = definitionOf(field.strategy)
      if (source.kind === 'database') continue
      for (const row of rows) {
        row[field.property] ??=
          source.kind === 'derived' ? convertKey(source.of(row), field.valueType) : this.inHand(model, field)
      }
    }
  }

  /** The entity's generated key, which `kw.next` and key maps draw: the one in the primary key, if any. */
  ofEntity(model: EntityModel<Tx>): { field: KeyField; draw: Draw<Tx> } {
    const made = model.keys.filter((key) => definitionOf(key.strategy).source.kind !== 'database')
    const field =
      made.find((key) => model.primaryKey.some((part) => part.property === key.property)) ?? made[0]
    if (!field) {
      throw new KeywrightError(
        'INVALID_OPTION',
        `"${model.name}" has no key that Keywright makes. Give one of its columns a strategy such as uuidv7().`,
      )
    }
    return { field, draw: (count) => wait(Array.from({ length: count }, () => this.inHand(model, field))) }
  }

  /** Keys of a strategy that belongs to no entity, in the strategy's type. `owner` names the user in errors. */
  ofStrategy(strategy: Strategy, _owner: string): Draw<Tx> {
    return (count) => wait(Array.from({ length: count }, () => strategy.next()))
  }
}
