import { type Session, type Statement, sql, type TextRow } from '@keywright/sql/internal'
import {
  type AnyQueryAst,
  collectOrderedParamRefs,
  ParamRef,
  RawQueryAst,
} from '@prisma/orm-postgres/relational-core/ast'
import type { Contract } from '../contract/shape.js'
import type { ClientScope, QueryPlan } from './shape.js'

const AS_TEXT = { codec: { codecId: 'pg/text@1' } }

/** Only a failed statement makes PostgreSQL refuse a commit. */
const FAILING: Statement = sql`select 'Keywright could not take back a part of a write'::integer`

export function planOf({ target, storage }: Contract, ast: AnyQueryAst): QueryPlan {
  const params = collectOrderedParamRefs(ast).map((ref) => (ref as ParamRef).value)
  return { ast, params, meta: { target, storageHash: storage.storageHash, lane: 'keywright' } }
}

/** Runs Keywright's own SQL on the client, or in one of its transactions. */
export class ScopeSession implements Session {
  readonly tx: ClientScope | undefined
  readonly inTransaction: boolean
  readonly scope: ClientScope
  readonly #contract: Contract

  constructor(contract: Contract, scope: ClientScope, inTransaction: boolean) {
    this.tx = inTransaction ? scope : undefined
    this.inTransaction = inTransaction
    this.scope = scope
    this.#contract = contract
  }

  async query(statement: Statement): Promise<TextRow[]> {
    return (await this.scope.query(this.#plan(statement))) as TextRow[]
  }

  async execute(statement: Statement): Promise<number> {
    return (await this.scope.execute(this.#plan(statement))).affectedRows
  }

  spoil(): Promise<unknown> {
    return this.execute(FAILING).catch(() => {})
  }

  /** A plan that declares no columns passes its rows on as the driver gives them, which is as text. */
  #plan({ chunks, params }: Statement): QueryPlan {
    const parts = chunks.flatMap((chunk, at) =>
      at === 0 ? [chunk] : [ParamRef.of(params[at - 1], AS_TEXT), chunk],
    )
    return planOf(this.#contract, RawQueryAst.affectedCount(parts))
  }
}
