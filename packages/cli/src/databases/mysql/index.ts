import { dialects } from '@keywright/sql/internal'
import type { ServerConnector } from '../connector.js'
import { mysqlDrivers } from './drivers.js'

export const mysql: ServerConnector = {
  dialect: dialects.mysql,
  schemes: ['mysql', 'mysql2', 'mariadb'],
  drivers: mysqlDrivers,
  needsDatabase: true,
  // MySQL takes a password only over TLS or a socket, so its own client tries TLS first.
  tlsMode: ({ password, host }, usual) =>
    usual === 'disable' && password && !host?.startsWith('/') ? 'prefer' : usual,
}
