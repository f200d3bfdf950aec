import { subscribe, unsubscribe } from 'node:diagnostics_channel'
import {
  type Connection,
  Engine,
  type EntityModel,
  type LeaseEvent,
  Ledger,
  type Row,
  runAsync,
  type Statement,
} from '@keywright/sql/internal'
import { expect, onTestFinished, vi } from 'vitest'
import { connectTo, createDatabase, type Database, type DatabaseKind, isServer } from '../harness/index.ts'
import { hostOf } from './lease-host.ts'

/** Stands between a handle and the database: it may wait, throw, or `send`. */
export type Intercept = (text: string, send: () => any) => any

/** A database that is dropped after the test. */
export async function databaseWith(kind: DatabaseKind, tables: string, { setUp = true } = {}) {
  const database = await createDatabase(kind)
  onTestFinished(database.drop)
  if (tables) await database.exec(tables)
  if (setUp) await database.setUp()
  return Object.assign(database, { ledger: new Ledger(database, database.port) })
}

/** The keys of one handle, without an ORM. Servers lease on real connections of their own. */
export function handleOn(database: Database, ...entities: EntityModel<any>[]) {
  const wire = { intercept: undefined as Intercept | undefined, statements: 0, opened: 0, open: 0 }
  const through = (port: Connection): Connection => {
    const send = (method: keyof Connection) => async (statement: Statement) => {
      wire.statements++
      const pass = () => port[method](statement)
      return wire.intercept ? wire.intercept(statement.text(database.dialect), pass) : pass()
    }
    return { query: send('query'), execute: send('execute') }
  }
  const openLeaseConnection = async () => {
    const connection = await connectTo(database)
    wire.opened++
    wire.open++
    return { ...through(connection.port), close: () => connection.close().finally(() => wire.open--) }
  }
  const host = hostOf({
    dialect: database.dialect,
    entities,
    session: (tx) => ({ ...through(tx ?? database.port), tx, inTransaction: tx !== undefined }),
    openLeaseConnection: isServer(database.kind) ? openLeaseConnection : undefined,
  })
  const { keys } = new Engine(host)
  const [first] = entities as [EntityModel<any>]
  const close = () => runAsync(keys.close())
  onTestFinished(() => {
    wire.intercept = undefined
    return close()
  })
  const fill = async (rows: Row[], model = first) => {
    await runAsync(keys.fill(model, rows, host.session(undefined)))
    return rows as any[]
  }
  const rows = (count: number, model = first) =>
    fill(
      Array.from({ length: count }, () => ({})),
      model,
    )
  return {
    host,
    keys,
    wire,
    close,
    fill,
    rows,
    start: () => runAsync(keys.start()),
    ids: async (count: number, model = first) => (await rows(count, model)).map((row) => row.id),
    inHand: (): any => keys.inHand(first, first.keys[0]!),
  }
}

/** Collects what the diagnostics channel carries during the test. */
export function watchEvents() {
  const events: LeaseEvent[] = []
  const listen = (event: unknown) => void events.push(event as LeaseEvent)
  subscribe('keywright:lease', listen)
  onTestFinished(() => void unsubscribe('keywright:lease', listen))
  return <Type extends LeaseEvent['type']>(type: Type) =>
    events.filter((event): event is LeaseEvent & { type: Type } => event.type === type)
}

/** Holds each caller until `count` have come. */
export function meeting(count: number) {
  const waiting: (() => void)[] = []
  return () =>
    new Promise<void>((resolve) => {
      if (waiting.push(resolve) >= count) for (const go of waiting) go()
    })
}

export const outage: Intercept = () => {
  throw new Error('The database is down.')
}

export const series = (from: number, count: number) =>
  Array.from({ length: count }, (_, at) => BigInt(from + at))
export const coded = (code: string, text = '') =>
  expect.objectContaining({ code, message: expect.stringMatching(text) })
export const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 60_000, interval: 5 })
