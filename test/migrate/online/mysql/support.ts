import {
  type ApplyOptions,
  abortChange,
  applyChange,
  type ChangeRequest,
  changeStatus,
  finishChange,
  type OnlineStep,
  prepareChange,
} from '@keywright/migrate/internal'
import { type DatabaseKind, databaseKinds } from '../../../harness/index.ts'
import { connectionOf, open } from '../../support/session.ts'

export const servers = databaseKinds.filter((kind) => kind === 'mysql' || kind === 'mariadb')

class Stopped extends Error {}

type Stops = (step: OnlineStep) => boolean

export const isSwap: Stops = ({ action }) => action.kind === 'cut-over'

async function stopAt(stops: Stops, command: (options: ApplyOptions) => Promise<unknown>) {
  const onProgress: ApplyOptions['onProgress'] = ({ step }) => {
    if (stops(step as OnlineStep)) throw new Stopped()
  }
  await command({ onProgress }).then(
    () => Promise.reject(new Error('No step was the one to stop at.')),
    (error) => (error.cause instanceof Stopped ? undefined : Promise.reject(error)),
  )
}

/** A database whose changes run on a connection of their own. */
export async function openCopying(kind: DatabaseKind, statements: readonly string[]) {
  const session = await open(kind, ...statements)
  const { database, rows } = session
  const connection = connectionOf(database, await database.connect())
  const online = (change: ChangeRequest, options?: ApplyOptions) =>
    applyChange(connection, change, { ...options, online: true })
  const finish = (options?: ApplyOptions) => finishChange(connection, options)
  return {
    ...session,
    online,
    finish,
    planOnline: async (change: ChangeRequest, options?: ApplyOptions) =>
      (await prepareChange(connection, change, { ...options, online: true })).plan,
    abort: () => abortChange(connection),
    status: async () => (await changeStatus(session.connection))[0],
    applyUpTo: (change: ChangeRequest, stops: Stops) => stopAt(stops, (options) => online(change, options)),
    finishUpTo: (stops: Stops) => stopAt(stops, finish),
    value: async (sql: string) => (await rows(sql))[0]?.[0],
    /** Every table and trigger but Keywright's lasting tables. The order of indexes and constraints is left out. */
    async definitions() {
      const lines: string[] = []
      for (const [name] of await rows("show full tables where table_type = 'BASE TABLE'")) {
        if (/^keywright_(?!online)/.test(name!)) continue
        const [[, created]] = (await rows(`show create table ${database.dialect.quote(name!)}`)) as [string[]]
        // MySQL spells a character set out or not, depending on how the column came to have it.
        const plain = created!.replace(
          / AUTO_INCREMENT=\d+| CHARACTER SET utf8mb4| COLLATE utf8mb4_0900_ai_ci/g,
          '',
        )
        const own = plain.split(/,?\n/).map((line) => `${name}: ${line.trim()}`)
        const isColumn = (line: string) => line.startsWith(`${name}: \``)
        lines.push(...own.filter(isColumn), ...own.filter((line) => !isColumn(line)).sort())
      }
      const triggers = await rows(
        `select event_object_table, action_timing, event_manipulation, action_order, trigger_name, action_statement, sql_mode
        from information_schema.triggers where trigger_schema = database() order by 1, 2, 3, 4`,
      )
      return [...lines, ...triggers.map((row) => row.join(' '))]
    },
  }
}
