import { KeywrightError } from '@keywright/core'
import { type Dialect, dialects } from '@keywright/sql/internal'
import type { DataSource } from 'typeorm'

export function dialectOf({ options }: DataSource): Dialect {
  switch (options.type) {
    case 'postgres':
      return dialects.postgres
    case 'mysql':
    case 'mariadb':
      return dialects.mysql
    case 'better-sqlite3':
      return dialects.sqlite
    default:
      throw new KeywrightError(
        'UNSUPPORTED',
        `Keywright does not support TypeORM's "${options.type}" driver. Use postgres, mysql, mariadb or better-sqlite3.`,
      )
  }
}
