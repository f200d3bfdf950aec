import { KeywrightError } from '@keywright/core'
import { dialects } from '@keywright/sql/internal'
import type { Project } from '../project/project.js'
import { usageError } from '../terminal/usage-error.js'
import { describeServer, type ServerAddress } from './address.js'
import { chooseDriver } from './choose-driver.js'
import { notConnected, type Opened } from './driver.js'
import { mysqlDrivers } from './mysql-drivers.js'
import { needsDirectConnection, sharesSessions } from './pooler.js'
import { postgresDrivers } from './postgres-drivers.js'
import { tlsAttempts } from './tls.js'

export async function openServer(project: Project, address: ServerAddress, source: string): Promise<Opened> {
  const description = describeServer(address)
  if (address.kind === 'mysql' && address.database === undefined) {
    throw usageError(`${source} names no database. Write it as mysql://user:password@host/database.`)
  }
  const open = chooseDriver(project, address.kind === 'mysql' ? mysqlDrivers : postgresDrivers)
  const dialect = dialects[address.kind]
  let cause: unknown
  for (const tls of tlsAttempts(address)) {
    const link = await open({ ...address, tls }).catch((error: unknown) => {
      // A wrong password over TLS says more than what the attempt without it then meets.
      if (!/denied|authentication failed/i.test(String(cause))) cause = error
    })
    if (!link) continue
    try {
      if (dialect.autocommit) await link.run(dialect.autocommit.turnOn.text(dialect), [])
      if (address.kind !== 'postgres') return { link, dialect, description }
      const pooled = await sharesSessions(link, () => open({ ...address, tls }))
      const opened = { link, dialect, description, pooled }
      const schema = address.parameters.get('schema') ?? address.parameters.get('currentschema')
      if (schema) await useSchema(opened, schema)
      return opened
    } catch (error) {
      await link.close().catch(() => {})
      throw error
    }
  }
  throw notConnected(`${description} (from ${source})`, cause)
}

async function useSchema({ link, description, pooled }: Opened, schema: string): Promise<void> {
  if (!pooled) await link.run(`set search_path to ${dialects.postgres.quote(schema)}`, [])
  const { rows } = await link.run('select current_schema() as name', [])
  if (pooled && rows[0]?.name !== schema) throw needsDirectConnection(`The schema "${schema}"`, description)
  if (rows[0]?.name) return
  throw new KeywrightError(
    'NOT_CONNECTED',
    `${description} has no schema "${schema}". Check ?schema= in the URL.`,
  )
}
