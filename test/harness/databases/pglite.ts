import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { PGlite } from '@electric-sql/pglite'
import { cacheFolder, root } from '../folders.ts'

const idle: PGlite[] = []

/** An empty PGlite. Starting one takes seconds, so they are reused, and start from a saved data folder. */
export async function borrowPglite(): Promise<PGlite> {
  const reused = idle.pop()
  if (reused) return reused
  const { PGlite } = await import('@electric-sql/pglite')
  const manifest = readFileSync(join(root, 'node_modules/@electric-sql/pglite/package.json'), 'utf8')
  const saved = join(cacheFolder('pglite'), `${JSON.parse(manifest).version}.tar`)
  if (existsSync(saved)) return PGlite.create({ loadDataDir: new Blob([readFileSync(saved)]) })
  const created = await PGlite.create()
  const dump = await created.dumpDataDir('none')
  writeFileSync(`${saved}.${process.pid}`, Buffer.from(await dump.arrayBuffer()))
  renameSync(`${saved}.${process.pid}`, saved)
  return created
}

export async function returnPglite(pglite: PGlite): Promise<void> {
  if (pglite.closed) return
  await pglite.exec('rollback')
  // PGlite 0.2 resets the search path to pg_catalog.
  await pglite.exec('reset all; set search_path to "$user", public')
  const { rows } = await pglite.query<{ name: string }>(
    `select quote_ident(nspname) as name from pg_namespace where nspname !~ '^pg_|^information_schema$'`,
  )
  await pglite.exec(`${rows.map(({ name }) => `drop schema ${name} cascade;`).join('')} create schema public`)
  idle.push(pglite)
}
