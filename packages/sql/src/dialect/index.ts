import type { Dialect, DialectName } from './dialect.js'
import { mysql } from './mysql.js'
import { postgres } from './postgres.js'
import { sqlite } from './sqlite.js'

export { type Dialect, type DialectName, quoteTable, type TableName } from './dialect.js'

export const dialects: Readonly<Record<DialectName, Dialect>> = { postgres, mysql, sqlite }
