import { KeywrightError } from '@keywright/core'
import { type Dialect, dialects } from '@keywright/sql/internal'
import type { DataSource } from 'typeorm'

export function dialectOf({ options }: DataSource): Dialect {
  // TypeORM 1 no longer has the "sqlite" of 0.3.
  switch (options.type as string) {
    case 'postgres':
      return dialects.postgres
    case 'mysql':
    case 'mariadb':
      return dialects.mysql
    case 'better-sqlite3':
    case 'sqlite':
      return dialects.sqlite
    default:
      throw new KeywrightError(
        'UNSUPPORTED',
        `Keywright does not support TypeORM's "${options.type}" driver. Use postgres, mysql, mariadb, better-sqlite3 or sqlite.`,
      )
  }
}
