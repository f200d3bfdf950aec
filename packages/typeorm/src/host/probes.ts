import { KeywrightError } from '@keywright/core'
import type { DataSource } from 'typeorm'
import { holdsInt64 } from '../columns/values.js'
import { dialectOf } from './dialect.js'

const PAST_EXACT = '9007199254740993'

export async function isPglite(dataSource: DataSource): Promise<boolean> {
  const [{ version }] = await dataSource.query('select version() as version')
  return /pglite|emscripten|wasm/i.test(version)
}

/** Refuses a driver that was told to round, before raw results or relation ids can hold a wrong key. */
export async function assertExactIntegers(dataSource: DataSource): Promise<void> {
  if (!dataSource.entityMetadatas.some(({ columns }) => columns.some(holdsInt64))) return
  if (String(await readBigint(dataSource, PAST_EXACT)) === PAST_EXACT) return
  throw new KeywrightError(
    'UNSAFE_NUMBER',
    'This data source rounds 64-bit keys. Remove "parseInt8", "supportBigNumbers: false" or your own parser for bigint.',
  )
}

/** Whether the driver returns even a small `bigint` as text. */
export async function readsBigintsAsText(dataSource: DataSource): Promise<boolean> {
  return typeof (await readBigint(dataSource, '1000000000000')) === 'string'
}

async function readBigint(dataSource: DataSource, digits: string): Promise<unknown> {
  const type = dialectOf(dataSource).name === 'mysql' ? 'signed' : 'bigint'
  const [{ value }] = await dataSource.query(`select cast(${digits} as ${type}) as value`)
  return value
}
