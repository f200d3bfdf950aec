import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { ORM_FLOORS } from '@keywright/sql/internal'
import { type Project, readManifest } from '../../project/project.js'
import type { OrmDetection } from '../tooling.js'
import { DRIVER_HOSTS } from './dialects.js'

export const CONFIG_FILES: readonly string[] = ['prisma.config', '.config/prisma'].flatMap((base) =>
  ['ts', 'js', 'mts', 'mjs', 'cts', 'cjs'].map((ending) => `${base}.${ending}`),
)
export const USUAL_SCHEMAS: readonly string[] = ['prisma/schema.prisma', 'schema.prisma', 'prisma/schema']

export const prisma: OrmDetection = {
  name: 'prisma',
  title: 'Prisma',
  files: ['prisma.config.ts', 'prisma/schema.prisma', 'schema.prisma'],
  configText: /prisma\/config|\bdatasource\s*:/,
  packages: ['prisma', '@prisma/client'],
  release: { ...ORM_FLOORS.prisma, belowMajor: 8 },
  lacksSchema: (project) =>
    (project.config ?? firstIn(project, [...CONFIG_FILES, ...USUAL_SCHEMAS]) ?? schemaInManifest(project)) ===
    undefined,
  driverHosts: DRIVER_HOSTS,
  // Before version 7, Prisma read both from the schema's folder.
  schemaFolder: 'prisma',
  proxyScheme: 'prisma',
}

export function firstIn({ root }: Project, places: readonly string[]): string | undefined {
  return places.map((place) => resolve(root, place)).find(existsSync)
}

export function schemaInManifest(project: Project): string | undefined {
  const path = firstIn(project, ['package.json'])
  return path && (readManifest(path) as { prisma?: { schema?: string } }).prisma?.schema
}
