import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { KeywrightError } from '@keywright/core'
import { dialects } from '@keywright/sql/internal'
import { describeServer, type ServerAddress } from '../address.js'
import type { FileConnector, ServerConnector } from '../connector.js'
import type { Opened } from '../driver.js'
import { pgliteDrivers, postgresDrivers } from './drivers.js'
import { needsDirectConnection, sharesSessions } from './pooler.js'

/** A role's limits are meant for its application, and would cancel the counts and checks of a plan. */
const LIFT_TIME_LIMITS =
  "select set_config(name, '0', false) from pg_settings where name in ('statement_timeout', 'transaction_timeout')"

export const postgres: ServerConnector = {
  dialect: dialects.postgres,
  schemes: ['postgres', 'postgresql'],
  drivers: postgresDrivers,
  needsDatabase: false,
  tls: {
    parameters: ['ssl', 'sslmode', 'sslrootcert', 'sslcert', 'sslkey'],
    example: '?sslmode=verify-full',
  },
  defaults: ({ PGHOST, PGPORT, PGUSER, PGDATABASE }) => ({
    host: PGHOST || undefined,
    port: Number(PGPORT) || 5432,
    user: PGUSER || undefined,
    database: PGDATABASE || undefined,
  }),
  schemaAskedFor(address, { options, variables }) {
    const { parameters } = address
    const startup = String(parameters.get('options') ?? options?.options ?? variables.PGOPTIONS)
    const schema = schemaIn(address) ?? parameters.get('searchpath') ?? /search_path=(\S+)/.exec(startup)?.[1]
    return schema === 'public' ? undefined : schema
  },
  async prepare(opened, address, target, openAnother) {
    const isPooled = await sharesSessions(opened.link, openAnother)
    if (!isPooled) await opened.link.run(LIFT_TIME_LIMITS, [])
    const schema = schemaIn(address) ?? target.schema
    if (schema) await useSchema(opened, schema, isPooled)
    const description = await describeSession(opened, address)
    const poolerRefusal = isPooled ? needsDirectConnection('This command', description) : undefined
    return { ...opened, description, poolerRefusal }
  },
}

export const pglite: FileConnector = {
  dialect: dialects.postgres,
  schemes: ['pglite'],
  drivers: pgliteDrivers,
  inMemory: 'memory://',
  recognises: (path) => existsSync(join(path, 'PG_VERSION')),
}

function schemaIn({ parameters }: ServerAddress): string | undefined {
  return parameters.get('schema') || parameters.get('currentschema') || undefined
}

/** The server says where the session is: a role's own settings can choose the schema too. */
async function describeSession({ link }: Opened, address: ServerAddress): Promise<string> {
  const { rows } = await link.run(
    'select session_user::text as login, current_database()::text as database, current_schema()::text as schema',
    [],
  )
  const { login, database, schema } = rows[0] as Record<string, string>
  return describeServer({ ...address, user: login, database }, schema)
}

async function useSchema({ link, description }: Opened, schema: string, isPooled: boolean): Promise<void> {
  if (!isPooled) await link.run(`set search_path to ${dialects.postgres.quote(schema)}`, [])
  const { rows } = await link.run('select current_schema() as name', [])
  if (isPooled && rows[0]?.name !== schema) throw needsDirectConnection(`The schema "${schema}"`, description)
  if (rows[0]?.name) return
  throw new KeywrightError(
    'NOT_CONNECTED',
    `${description} has no schema "${schema}". Check ?schema= in the URL, which comes before the schema of the ORM's configuration.`,
  )
}
