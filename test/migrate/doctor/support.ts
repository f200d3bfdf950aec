import { rmSync } from 'node:fs'
import { diagnose } from '@keywright/migrate/internal'
import { expect, onTestFinished } from 'vitest'
import { inProcess, newProject, start } from '../../cli/run.ts'
import type { Database, DatabaseKind } from '../../harness/index.ts'
import { need } from '../../harness/needs.ts'
import type { Session } from '../support/session.ts'

export interface Printed {
  code: string
  severity: string
  table: string | null
  column: string | null
  message: string
  fix: string
  fixKind: 'command' | 'sql' | 'edit'
}

export function project(files: Record<string, string> = {}, dependencies: string[] = []) {
  const folder = newProject(files, dependencies)
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}

/** Runs the built command, and checks that its exit status agrees with its findings. */
export async function doctor(cwd: string, url: string, ...args: string[]) {
  const { status, stdout, stderr } = await inProcess(cwd, ['doctor', '--json', '--url', url, ...args])
  expect(stderr).toBe('')
  const report: { findings: Printed[]; unchecked: string[]; tables: number } = JSON.parse(stdout)
  expect(status).toBe(report.findings.some(({ severity }) => severity !== 'info') ? 1 : 0)
  return report
}

export const nameOf = ({
  code,
  table,
  column,
}: {
  code: string
  table?: string | null
  column?: string | null
}) => `${code} ${[table, column].filter(Boolean).join('.')}`.trim()

/** The findings without starting a process, and whatever was not checked. */
export async function found({ connection }: Pick<Session, 'connection'>) {
  const { findings, unchecked } = await diagnose(connection)
  return [...findings.map(nameOf), ...unchecked]
}

/** Runs a fix as printed: a real shell reads the command, and its question is answered with yes. */
export async function runFix(cwd: string, database: Database, { fix, fixKind }: Printed, env = {}) {
  if (fixKind === 'sql') return database.exec(fix)
  const shell = await start(cwd, [need('sh'), '-c', `keywright() { printf '%s\\0' "$@"; }\n${fix}`], env).done
  const args = shell.stdout.split('\0').slice(0, -1)
  const { status, stderr } = await inProcess(cwd, args[0] === 'generate' ? args : [...args, '--yes'])
  if (status !== 0) throw new Error(`${fix} gave ${status}: ${stderr}`)
}

/** A table expression with the numbers `n` from 1 to `10 ** digits`. */
export function numbers(digits: number) {
  const ten = `(${Array.from({ length: 10 }, (_, n) => `select ${n} as d`).join(' union all ')})`
  const places = Array.from({ length: digits }, (_, at) => at)
  return `(select 1 + ${places.map((at) => `p${at}.d * ${10 ** at}`).join(' + ')} as n
    from ${places.map((at) => `${ten} as p${at}`).join(' cross join ')}) as numbers`
}

/** Fills a table with 110,000 random UUIDs, or fewer `digits` of them. They are sorted, which loads faster. */
export async function fillRandom({ run, dialect, database }: Session, table: string, digits = 5) {
  const hex = {
    postgres: 'md5(n::text || k)',
    mysql: 'left(sha2(concat(n, k), 256), 32)',
    sqlite: 'lower(hex(randomblob(16)))',
  }[dialect]
  const parts = [
    'substr(h, 1, 8)',
    "'-'",
    'substr(h, 9, 4)',
    "'-4'",
    'substr(h, 14, 3)',
    "'-a'",
    'substr(h, 18, 3)',
    "'-'",
    'substr(h, 21)',
  ]
  const uuid = dialect === 'mysql' ? `concat(${parts.join(', ')})` : `(${parts.join(' || ')})`
  await run(`insert into ${table} (id) select ${uuid}${dialect === 'postgres' ? '::uuid' : ''} from (
    select ${hex} as h from ${numbers(digits)} cross join (select 'a' as k union all select 'b') as twice
    where k = 'a' or n % 10 = 0 limit 200000) as hashes order by h`)
  if (dialect !== 'sqlite') await database.query(`analyze ${dialect === 'mysql' ? 'table ' : ''}${table}`)
}

export const uuidType = (kind: DatabaseKind) =>
  ({ postgres: 'uuid', pglite: 'uuid', mysql: 'char(36)', mariadb: 'char(36)', sqlite: 'text' })[kind]
