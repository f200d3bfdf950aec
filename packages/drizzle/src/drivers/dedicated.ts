import type { DedicatedConnection, Statement } from '@keywright/sql/internal'
import { countOf, rowsOf } from '../sessions/results.js'

/** One of a driver's own connections. */
export interface OwnConnection {
  readonly dialect: 'postgres' | 'mysql'
  send(statement: Statement): PromiseLike<unknown>
  /** Whether the socket keeps the process alive. */
  hold(held: boolean): void
  /** `busy` if a statement has not answered, and may never. */
  end(busy: boolean): Promise<void>
}

/** A connection that keeps the process alive only while a statement is under way. */
export function dedicated(link: OwnConnection): DedicatedConnection {
  let running = 0
  const send = async (statement: Statement): Promise<unknown> => {
    running++
    link.hold(true)
    try {
      return await link.send(statement)
    } finally {
      if (--running === 0) link.hold(false)
    }
  }
  link.hold(false)
  return {
    query: async (statement) => rowsOf(await send(statement), link.dialect, statement),
    execute: async (statement) => countOf(await send(statement), link.dialect),
    close: () => {
      link.hold(true)
      return link.end(running > 0)
    },
  }
}
