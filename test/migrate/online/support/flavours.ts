import type { ServerKind } from '../../../harness/selection.ts'
import { CHANGES, type ChangeName, type Flavour, MYSQL_CHANGES, OLD } from './families.ts'
import { MYSQL } from './mysql-family.ts'
import { POSTGRES } from './postgres-family.ts'

export const FLAVOURS: Record<ServerKind, Flavour> = { postgres: POSTGRES, mariadb: MYSQL, mysql: MYSQL }

const UNCONSTRAINED = 'remarks.parent_id'

/** A change of the server's family, as the command line and as data, with the application that comes after it. */
export function changeOn(kind: ServerKind, name: ChangeName) {
  const { args, change, next } = (kind === 'postgres' ? CHANGES : MYSQL_CHANGES)[name]
  const declares = FLAVOURS[kind].countedTables.includes('remarks') && 'tables' in change
  return {
    args: declares ? `${args} --also ${UNCONSTRAINED}` : args,
    change: declares ? { ...change, also: [UNCONSTRAINED] } : change,
    next,
    /** Whether that application can start only at the cut-over. A copy of a table hides all new columns until then. */
    deploysLast: kind === 'postgres' ? 'suffixed' in CHANGES[name] : next !== OLD,
  }
}
