import { dialects, ownTables, privilegesNeeded } from '@keywright/sql/internal'
import type { OwnTableAccess } from '../../catalog/access.js'
import { oldKeyReaders } from './old-key-readers.js'

/** Under another mode, MariaDB would create a missing account, and without a password. MySQL reads a comment. */
const NO_NEW_ACCOUNT = "/*M! set statement sql_mode = 'NO_AUTO_CREATE_USER' for */"

export const access: OwnTableAccess = {
  grant: (role) =>
    ownTables.flatMap((table) => {
      const privileges = privilegesNeeded(table)
      return privileges ? `${NO_NEW_ACCOUNT} grant ${privileges} on ${table.name} to ${accountOf(role)}` : []
    }),
  oldKeyReaders,
}

/** `name` or `name@host`, as SQL. */
function accountOf(role: string): string {
  const parts = role.split(/@(?=[^@]*$)/)
  return parts.map(dialects.mysql.quote).join('@')
}
