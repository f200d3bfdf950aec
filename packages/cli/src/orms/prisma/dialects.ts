/** By a driver's module: the adapter that depends on it. */
export const DRIVER_HOSTS: Readonly<Record<string, string>> = {
  pg: '@prisma/adapter-pg',
  mariadb: '@prisma/adapter-mariadb',
  'better-sqlite3': '@prisma/adapter-better-sqlite3',
  libsql: '@prisma/adapter-libsql',
}
