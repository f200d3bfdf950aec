import type { MigrationConnection } from '../../connection.js'
import { atomicExecutor, type StepExecutor } from '../executor.js'

/** Each statement has to see what was committed before its locks were granted, whatever the role's default is. */
export function lockingExecutor(connection: MigrationConnection): StepExecutor {
  return atomicExecutor(connection, () => connection.execute('begin isolation level read committed'))
}
