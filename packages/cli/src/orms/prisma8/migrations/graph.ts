// Prisma 8's migrations have no order. Each leads from one contract to another, both named by the hash of their
// storage, and a database is signed with the hash that it has reached. The migrator takes the shortest way from there.
import { existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { filesUnder } from '../../../project/files.js'
import { readText } from '../../../project/read-text.js'
import { refusal } from '../../../terminal/refusal.js'
import type { CompiledContract } from '../schema/contract.js'

export interface MigrationEdge {
  readonly name: string
  readonly folder: string
  readonly from: string
  readonly to: string
}

/** Where a first migration starts, and a database without a signature is. */
export const EMPTY = '@empty'
/** The application's own share of the migrations and signatures. Extensions have others. */
export const APP_SPACE = 'app'

export function readEdges(migrations: string): MigrationEdge[] {
  return filesUnder(join(migrations, APP_SPACE), /^migration\.json$/).map((path) => {
    const { from, to } = readJson<{ from: string | null; to: string }>(path)
    return { name: basename(dirname(path)), folder: dirname(path), from: from ?? EMPTY, to }
  })
}

/** The contract as it was at a migration's end. */
export function snapshotAt(migrations: string, hash: string): CompiledContract {
  const path = join(migrations, 'snapshots', hash, 'contract.json')
  if (!existsSync(path)) throw refusal(`${path} is missing. Restore it from version control.`)
  return readJson<CompiledContract>(path)
}

function readJson<Value>(path: string): Value {
  try {
    return JSON.parse(readText(path)) as Value
  } catch (cause) {
    throw refusal(`Cannot read ${path}: ${(cause as Error).message}. Restore it from version control.`, cause)
  }
}

export function isInGraph(edges: readonly MigrationEdge[], hash: string): boolean {
  return edges.some(({ from, to }) => from === hash || to === hash)
}

/** By each hash that can be reached from `start`: the migrations that lead there. */
export function routesFrom(edges: readonly MigrationEdge[], start: string): Map<string, MigrationEdge[]> {
  const routes = new Map<string, MigrationEdge[]>([[start, []]])
  // A map's iterator also visits what is added meanwhile, which makes this a search by breadth.
  for (const [hash, route] of routes)
    for (const edge of edges)
      if (edge.from === hash && !routes.has(edge.to)) routes.set(edge.to, [...route, edge])
  return routes
}

/**
 * Where the next migration starts: at the contract as it is written, if a migration leads there. Otherwise the
 * contract was edited since, and it is the one end that the database can reach. Absent if there are several.
 */
export function originOf(
  edges: readonly MigrationEdge[],
  written: string,
  signed: string,
): string | undefined {
  if (isInGraph(edges, written)) return written
  const reached = [...routesFrom(edges, isInGraph(edges, signed) ? signed : EMPTY).keys()]
  const ends = reached.filter((hash) => !edges.some(({ from, to }) => from === hash && to !== hash))
  return ends.length === 1 ? ends[0] : undefined
}
