import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { KeywrightError } from '@keywright/core'
import { dialects } from '@keywright/sql/internal'
import type { FileConnector, ServerConnector } from '../connector.js'
import type { Opened } from '../driver.js'
import { pgliteDrivers, postgresDrivers } from './drivers.js'
import { needsDirectConnection, sharesSessions } from './pooler.js'

export const postgres: ServerConnector = {
  dialect: dialects.postgres,
  schemes: ['postgres', 'postgresql'],
  drivers: postgresDrivers,
  needsDatabase: false,
  tlsMode: (_address, usual) => process.env.PGSSLMODE ?? usual,
  async prepare(opened, { parameters }, openAnother) {
    const isPooled = await sharesSessions(opened.link, openAnother)
    const schema = parameters.get('schema') ?? parameters.get('currentschema')
    if (schema) await useSchema(opened, schema, isPooled)
    return isPooled
      ? { ...opened, poolerRefusal: needsDirectConnection('This command', opened.description) }
      : opened
  },
}

export const pglite: FileConnector = {
  dialect: dialects.postgres,
  schemes: ['pglite'],
  drivers: pgliteDrivers,
  inMemory: 'memory://',
  recognises: (path) => existsSync(join(path, 'PG_VERSION')),
}

async function useSchema({ link, description }: Opened, schema: string, isPooled: boolean): Promise<void> {
  if (!isPooled) await link.run(`set search_path to ${dialects.postgres.quote(schema)}`, [])
  const { rows } = await link.run('select current_schema() as name', [])
  if (isPooled && rows[0]?.name !== schema) throw needsDirectConnection(`The schema "${schema}"`, description)
  if (rows[0]?.name) return
  throw new KeywrightError(
    'NOT_CONNECTED',
    `${description} has no schema "${schema}". Check ?schema= in the URL.`,
  )
}
