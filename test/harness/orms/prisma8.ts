import postgres from '@prisma/orm-postgres/runtime'
import { keywright, withKeywright } from 'keywright/prisma8'
import type { Fixture, Row } from '../fixture.ts'
import { strategiesOf } from './prisma-schema.ts'
import { contractOf } from './prisma8-contract.ts'
import { collection, paths } from './prisma8-paths.ts'

const ISOLATION = {
  'read committed': 'ReadCommitted',
  'repeatable read': 'RepeatableRead',
  serializable: 'Serializable',
}

export const fixture: Fixture = {
  paths: () => paths,

  async open(_target, database, schema, { poolSize, wired = true, onStatement, keywright: options }) {
    const create: any = wired
      ? withKeywright(postgres, { strategies: strategiesOf(schema), ...options })
      : postgres
    const recorder = {
      name: 'recorder',
      beforeEncode: ({ sql }: Row) => onStatement?.(sql),
      activityStarted: ({ kind }: Row) => kind === 'transaction' && onStatement?.('begin'),
    }
    const db = create({
      contract: contractOf(schema, wired),
      url: database.url,
      poolOptions: { max: poolSize, connectionTimeoutMillis: 100_000 },
      middleware: onStatement ? [recorder] : [],
      // The harness made the tables, and not Prisma's migrator.
      verifyContractSignature: false,
    })
    const kw = wired ? keywright(db) : undefined
    return {
      kw,
      orm: db,
      entity: (name) => name,
      insert: async (name, data, tx) => collection(tx ?? db, name).create(data),
      find: async (name, where = {}, tx) =>
        collection(tx ?? db, name)
          .where(where)
          .orderBy(
            schema[name]!.primaryKey.map(
              ({ property }) =>
                (row: Row) =>
                  row[property].asc(),
            ),
          )
          .all(),
      transaction: (work, { isolation } = {}) =>
        db.transaction(async (tx: unknown) => work(tx), {
          isolationLevel: isolation && ISOLATION[isolation],
        }),
      close: async () => {
        try {
          await kw?.close()
        } finally {
          await db.close()
        }
      },
    }
  },
}
