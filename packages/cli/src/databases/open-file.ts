import { existsSync, readdirSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { KeywrightError } from '@keywright/core'
import { dialects } from '@keywright/sql/internal'
import { type Project, shown } from '../project/project.js'
import { usageError } from '../terminal/usage-error.js'
import type { FileAddress } from './address.js'
import { chooseDriver } from './choose-driver.js'
import { notConnected, type Opened } from './driver.js'
import { pgliteDrivers } from './postgres-drivers.js'
import { sqliteDrivers } from './sqlite-drivers.js'

/** What a database file that does not exist means: one to `create`, or an `empty` one that is not written. */
export type MissingFile = 'create' | 'empty'

/** Opens a SQLite file or a PGlite folder. Without `missingFile`, one that is not there is a mistake. */
export async function openFile(
  project: Project,
  address: FileAddress,
  missingFile?: MissingFile,
): Promise<Opened> {
  if (address.path === ':memory:' && missingFile !== 'empty')
    throw usageError('A database in memory exists only inside its own process. Name a file in the URL.')
  // Before version 7, Prisma read the path from the schema's folder.
  const places = [project.cwd, project.root, join(project.root, 'prisma')].map((base) =>
    resolve(base, address.path),
  )
  const path = places.find((place) => existsSync(place)) ?? resolve(project.cwd, address.path)
  const description = shown(project, path)
  const holdsPglite = existsSync(join(path, 'PG_VERSION'))
  const isPglite = address.kind === 'pglite' || holdsPglite
  const exists = isPglite ? holdsPglite : existsSync(path)
  // PGlite would make a database in any folder that it is given.
  const isTaken = !exists && existsSync(path) && (statSync(path).isFile() || readdirSync(path).length > 0)
  if (isTaken || (!exists && missingFile === undefined)) {
    throw new KeywrightError(
      'NOT_CONNECTED',
      `There is no database at ${path}${isTaken ? ', which holds other files or data' : ''}. Check the path in the URL.`,
    )
  }
  const open = chooseDriver(project, isPglite ? pgliteDrivers : sqliteDrivers)
  const inMemory = !exists && missingFile === 'empty'
  try {
    const link = await open(inMemory ? (isPglite ? 'memory://' : ':memory:') : path)
    if (isPglite) return { link, dialect: dialects.postgres, description }
    await link.run('pragma busy_timeout = 10000', [])
    await link.run('select count(*) from sqlite_master', [])
    return { link, dialect: dialects.sqlite, description }
  } catch (cause) {
    throw notConnected(description, cause)
  }
}
