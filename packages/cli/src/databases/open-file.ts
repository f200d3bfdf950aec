import { existsSync, readdirSync, statSync } from 'node:fs'
import { KeywrightError } from '@keywright/core'
import { type Project, shown } from '../project/project.js'
import { usageError } from '../terminal/usage-error.js'
import { chooseDriver } from './choose-driver.js'
import type { FileConnector } from './connector.js'
import { notConnected, type Opened } from './driver.js'
import { FILES } from './index.js'
import { IN_MEMORY } from './location.js'

/** What a database file that does not exist means: one to `create`, or an `empty` one that is not written. */
export type MissingFile = 'create' | 'empty'

/** Opens an embedded database's file or folder. Without `missingFile`, one that is not there is a mistake. */
export async function openFile(
  project: Project,
  named: FileConnector,
  path: string,
  missingFile?: MissingFile,
): Promise<Opened> {
  if (path === IN_MEMORY && missingFile !== 'empty')
    throw usageError('A database in memory exists only inside its own process. Name a file in the URL.')
  const description = path === IN_MEMORY ? path : shown(project, path)
  const kind = FILES.find(({ recognises }) => recognises?.(path)) ?? named
  const exists = kind.recognises?.(path) ?? existsSync(path)
  // A driver may make a database in any folder that it is given.
  const isTaken = !exists && existsSync(path) && (statSync(path).isFile() || readdirSync(path).length > 0)
  if (isTaken || (!exists && missingFile === undefined)) {
    throw new KeywrightError(
      'NOT_CONNECTED',
      `There is no database at ${path}${isTaken ? ', which holds other files or data' : ''}. Check the path in the URL.`,
    )
  }
  const open = chooseDriver(project, kind.drivers)
  const inMemory = !exists && missingFile === 'empty'
  try {
    const opened = { link: await open(inMemory ? kind.inMemory : path), dialect: kind.dialect, description }
    return (await kind.prepare?.(opened)) ?? opened
  } catch (cause) {
    throw notConnected(description, cause)
  }
}
