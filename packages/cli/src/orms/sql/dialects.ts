import type { DialectName } from '@keywright/sql/internal'

/** The warning for a trigger with semicolons in its body, where the database's own client would split it. */
export const SPLIT_TRIGGER: Readonly<Partial<Record<DialectName, string>>> = {
  mysql:
    'This migration restores a trigger whose body holds semicolons, at which the mysql and mariadb clients would split it and stop half-way. Send each file whole, through a driver or with "mysql --delimiter=@@@@", or use "keywright apply".',
}
