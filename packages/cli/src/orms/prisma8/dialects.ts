import type { DialectName } from '@keywright/sql/internal'

/** The one database on which Keywright supports Prisma 8, in each spelling that the two use for it. */
export const DATABASE = {
  dialect: 'postgres' satisfies DialectName as DialectName,
  title: 'PostgreSQL',
  /** The package that an application imports. */
  module: '@prisma/orm-postgres',
  /** The function in its `/runtime` that makes a client. */
  client: 'postgres',
  /** The id of its target in a configuration and in a migration's operations. */
  target: 'postgres',
  /** The schema of a model outside any `namespace`. */
  usualSchema: 'public',
  /** What `dataType` starts with in a compiled contract. */
  typePrefix: 'pg/',
} as const

/** By the end of the package's name, as in `@prisma/orm-mysql`. */
export const OTHER_DATABASES: Readonly<Record<string, string>> = {
  mysql: 'MySQL',
  mariadb: 'MariaDB',
  sqlite: 'SQLite',
  mongo: 'MongoDB',
}

/** By a driver's module: a file of the package that depends on it. */
export const DRIVER_HOSTS: Readonly<Record<string, string>> = { pg: `${DATABASE.module}/package.json` }

/** Gives a table's primary key a name, whichever it has now. Neither name may need quotes. */
export function renamePrimaryKey(table: string, name: string): string {
  return `do $$ declare former text := (select conname from pg_constraint where conrelid = '${table}'::regclass and contype = 'p');
begin if former <> '${name}' then execute format('alter table ${table} rename constraint %I to ${name}', former); end if; end $$`
}
