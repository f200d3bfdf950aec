import { dialects } from '@keywright/sql/internal'
import type { ServerConnector } from '../connector.js'
import { mysqlDrivers } from './drivers.js'

export const mysql: ServerConnector = {
  dialect: dialects.mysql,
  schemes: ['mysql', 'mysql2', 'mariadb'],
  drivers: mysqlDrivers,
  needsDatabase: true,
  tls: { parameters: ['ssl'], example: '?ssl={} for mysql2, or ?ssl=true for mariadb' },
  defaults: () => ({ port: 3306 }),
}
