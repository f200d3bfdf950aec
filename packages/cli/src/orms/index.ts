// The registry of ORMs.

import { drizzle } from './drizzle/detect.js'
import { prisma } from './prisma/detect.js'
import { prisma8 } from './prisma8/detect.js'
import type { OrmDetection, OrmTooling } from './tooling.js'
import { typeorm } from './typeorm/detect.js'

export interface ListedOrm extends OrmDetection {
  load(): Promise<{ readonly tooling: OrmTooling }>
}

export const ORMS: readonly ListedOrm[] = [
  { ...prisma, load: () => import('./prisma/index.js') },
  { ...prisma8, load: () => import('./prisma8/index.js') },
  { ...typeorm, load: () => import('./typeorm/index.js') },
  { ...drizzle, load: () => import('./drizzle/index.js') },
]

/** The folders of a project from which an ORM reads `.env` and the paths of database files. */
export const SCHEMA_FOLDERS: readonly string[] = ORMS.flatMap((orm) => orm.schemaFolder ?? [])

/** How the URLs of the ORMs' own proxies start: `prisma` also stands for `prisma+postgres`. */
export const PROXY_SCHEMES: readonly string[] = ORMS.flatMap((orm) => orm.proxyScheme ?? [])

/** The ORMs' packages that bring a driver's module along. */
export function driverHosts(module: string): string[] {
  return ORMS.flatMap((orm) => orm.driverHosts?.[module] ?? [])
}
