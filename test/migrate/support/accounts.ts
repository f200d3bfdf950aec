import { applyChange, type ChangeRequest, type Plan, renderStatements } from '@keywright/migrate/internal'
import { onTestFinished } from 'vitest'
import { connectTo } from '../../harness/databases/database.ts'
import { connectionOf, type Session } from './session.ts'

const ALL_BUT_TRIGGER = 'select, insert, update, delete, create, alter, drop, index, references'

/** MySQL and MariaDB: the session's database, for an account of its own that has only these privileges on it. */
export async function asLimitedAccount({ database }: Session, privileges = ALL_BUT_TRIGGER) {
  const accounts = `${database.name}@'127.0.0.1', ${database.name}@localhost`
  await database.exec(`create user ${accounts}; grant ${privileges} on ${database.name}.* to ${accounts}`)
  const url = Object.assign(new URL(database.url), { username: database.name, password: '' }).href
  const raw = await connectTo({ ...database, url })
  onTestFinished(async () => {
    await raw.close()
    // MySQL lets only a superuser drop an account that still owns a trigger.
    for (const { Trigger } of await database.query('show triggers'))
      await database.exec(`drop trigger ${database.dialect.quote(Trigger)}`)
    await database.exec(`drop user ${accounts}`)
  })
  const connection = connectionOf(database, raw)
  return {
    url,
    connection,
    apply: (change: ChangeRequest) => applyChange(connection, change),
    async migrate(plan: Plan) {
      for (const { sql } of renderStatements(plan, { transaction: 'inherited' })) await raw.query(sql)
    },
  }
}
