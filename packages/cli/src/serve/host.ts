import type { Strategy } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import {
  type Connection,
  Dedicated,
  type Dialect,
  type EntityModel,
  type Host,
  raw,
  type Session,
} from '@keywright/sql/internal'
import type { OpenDatabase } from '../databases/connect.js'

/** A column whose keys are served. */
export interface ServedColumn {
  readonly schema: string | undefined
  readonly table: string
  readonly column: string
  readonly strategy: Strategy
}

/** The engine's view of a bare database: key columns, and no ORM to write rows with. */
export class ServeHost implements Host<undefined> {
  readonly synchronous: boolean = false
  readonly dialect: Dialect
  readonly entities: readonly EntityModel<undefined>[]
  readonly #line: Dedicated
  readonly #begin: string

  /** The connection opens on demand, so that the server outlives a restart of the database. */
  constructor({ dialect, begin, reopen }: OpenDatabase, columns: readonly ServedColumn[]) {
    this.dialect = dialect
    this.#begin = begin
    this.entities = columns.map(modelOf)
    this.#line = new Dedicated(reopen)
  }

  entity(reference: unknown): EntityModel<undefined> {
    return reference as EntityModel<undefined>
  }

  session(): Session<undefined> {
    return {
      tx: undefined,
      inTransaction: false,
      query: (statement) => this.#line.run(async (connection) => connection.query(statement)),
      execute: (statement) => this.#line.run(async (connection) => connection.execute(statement)),
    }
  }

  transaction<T>(work: (session: Session<undefined>) => T | PromiseLike<T>): Promise<T> {
    return this.#line.run(async (connection: Connection) => {
      await connection.execute(raw(this.#begin))
      try {
        const result = await work({ ...connection, tx: undefined, inTransaction: true })
        await connection.execute(raw('commit'))
        return result
      } catch (error) {
        // If this fails too, its error closes the connection, which also ends the transaction.
        await connection.execute(raw('rollback'))
        throw error
      }
    })
  }

  close(): Promise<void> {
    return this.#line.close()
  }
}

function modelOf({ schema, table, column, strategy }: ServedColumn): EntityModel<undefined> {
  const key = { property: column, column, strategy, valueType: definitionOf(strategy).valueType }
  return {
    name: table,
    table: { schema, name: table },
    properties: [column],
    primaryKey: [key],
    keys: [key],
    version: undefined,
    get rows(): never {
      throw new Error('keywright serve issues keys, and reads no rows.')
    },
  }
}
