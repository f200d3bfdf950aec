import { dialects } from '@keywright/sql/internal'
import type { FileConnector } from '../connector.js'
import { sqliteDrivers } from './drivers.js'

export const sqlite: FileConnector = {
  dialect: dialects.sqlite,
  schemes: ['file', 'sqlite'],
  barePath: /^[^@=]+\.(db|sqlite3?)$/i,
  drivers: sqliteDrivers,
  inMemory: ':memory:',
  async prepare(opened) {
    await opened.link.run('pragma busy_timeout = 10000', [])
    // A file that is no database fails only at its first read.
    await opened.link.run('select count(*) from sqlite_master', [])
    return { ...opened, begin: 'begin immediate' }
  },
}
