import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { ORM_FLOORS } from '@keywright/sql/internal'
import { versionOf } from '../../project/modules.js'
import { packageManager } from '../../project/package-manager.js'
import { type Project, readManifest } from '../../project/project.js'
import { readText } from '../../project/read-text.js'
import type { OrmDetection } from '../tooling.js'
import { DRIVER_HOSTS } from './dialects.js'

export const CONFIG_FILES: readonly string[] = ['prisma.config', '.config/prisma'].flatMap((base) =>
  ['ts', 'js', 'mts', 'mjs', 'cts', 'cjs'].map((ending) => `${base}.${ending}`),
)
export const USUAL_SCHEMAS: readonly string[] = ['prisma/schema.prisma', 'schema.prisma', 'prisma/schema']

/** Prisma 8's configuration has the same name, and an `orm` section from one of these packages. */
export const PRISMA_8_CONFIG: RegExp = /@prisma\/orm-|\bdefinePrismaConfig\b[\s\S]*\borm\b/

export const prisma: OrmDetection = {
  name: 'prisma',
  title: 'Prisma',
  files: ['prisma.config.ts', 'prisma/schema.prisma', 'schema.prisma'],
  configText: /prisma\/config|\bdatasource\s*:/,
  packages: ['prisma', '@prisma/client'],
  fits: (project) => !isOnPrisma8(project),
  obstacle,
  release: { ...ORM_FLOORS.prisma, belowMajor: 8 },
  lacksSchema: (project) =>
    (project.config ?? firstIn(project, [...CONFIG_FILES, ...USUAL_SCHEMAS]) ?? schemaInManifest(project)) ===
    undefined,
  driverHosts: DRIVER_HOSTS,
  // Before version 7, Prisma read both from the schema's folder.
  schemaFolder: 'prisma',
  proxyScheme: 'prisma',
}

function obstacle(project: Project): string | undefined {
  if (isOnPrisma8(project))
    return 'The project is configured for Prisma 8. Pass --orm prisma8, or leave --orm out.'
  const [command = '', client = ''] = ['prisma', '@prisma/client'].map((name) => versionOf(project, name))
  const major = Number.parseInt(client, 10)
  if (!(Number.parseInt(command, 10) >= 8 && major < 8)) return undefined
  const install = `${packageManager(project)} add -D prisma@${major}`
  return `The project has the command of Prisma ${command} beside the client of Prisma ${client}, which it cannot generate. Run "${install}", or move to Prisma 8 as docs/prisma8.md shows.`
}

export function configTextOf(project: Project): string | undefined {
  const path = project.config ?? firstIn(project, CONFIG_FILES)
  return path === undefined ? undefined : readText(path)
}

/** Its configuration tells, since both majors may be installed while a project moves. */
export function isOnPrisma8(project: Project): boolean {
  const config = configTextOf(project)
  if (config !== undefined) return PRISMA_8_CONFIG.test(config)
  const hasPackage = [...project.dependencies].some((name) => name.startsWith('@prisma/orm-'))
  return hasPackage && firstIn(project, USUAL_SCHEMAS) === undefined
}

export function firstIn({ root }: Project, places: readonly string[]): string | undefined {
  return places.map((place) => resolve(root, place)).find(existsSync)
}

export function schemaInManifest(project: Project): string | undefined {
  const path = firstIn(project, ['package.json'])
  return path && (readManifest(path) as { prisma?: { schema?: string } }).prisma?.schema
}
