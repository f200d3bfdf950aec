import { KeywrightError } from '@keywright/core'
import type { FactoryBackend } from '@keywright/core/internal'
import type { RowValues } from '../protocol/fields.js'

/** What any adapter's `keywright(...)` returns. */
export interface AnyHandle {
  application(appId: number): Promise<unknown>
}

/** The handle's checked writes, without promises where its transactions are synchronous. */
export interface Writer {
  put(entity: unknown, row: RowValues, options: { tx: unknown }): unknown
  remove(entity: unknown, expected: RowValues, options: { tx: unknown }): unknown
}

export function openHandle(kw: AnyHandle): { backend: FactoryBackend; writer: Writer } {
  type Marked = Record<symbol, { offline(): FactoryBackend } | undefined> & Writer & { sync: Writer }
  const handle = kw as unknown as Marked | undefined
  const backend = handle?.[Symbol.for('keywright.engine')]?.offline()
  if (handle && backend) return { backend, writer: backend.synchronous ? handle.sync : handle }
  throw new KeywrightError(
    'INVALID_OPTION',
    'idFactory() takes a handle first: what "await keywright(db)" or "keys.bind(prisma)" returns.',
  )
}
