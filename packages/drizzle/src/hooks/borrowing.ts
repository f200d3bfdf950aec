// Drizzle's transactions never give a connection back to its pool if `begin` fails. Given a single connection,
// they leave the giving back to whoever took it.
import type { DrizzleDb } from '../database.js'
import type { Borrowed } from '../drivers/driver.js'
import { sessionOf, sessionOn, withSession } from './database.js'

interface Transacting {
  transaction(...args: unknown[]): Promise<unknown>
}

/** A database like `db`, whose transactions each borrow a connection and always release it. */
export function withBorrowing(db: DrizzleDb, borrow: () => Promise<Borrowed>): DrizzleDb {
  const transaction = async (...args: unknown[]): Promise<unknown> => {
    const { client, release } = await borrow()
    try {
      return await (sessionOn(db, client) as Transacting).transaction(...args)
    } finally {
      release()
    }
  }
  return withSession(db, Object.assign(Object.create(sessionOf(db)), { transaction }))
}
