import { versionOf } from '../../project/modules.js'
import type { Project } from '../../project/project.js'
import { configTextOf, isOnPrisma8, PRISMA_8_CONFIG } from '../prisma/detect.js'
import type { OrmDetection } from '../tooling.js'
import { DATABASE, DRIVER_HOSTS, OTHER_DATABASES } from './dialects.js'

const packageFor = (database: string): string => `@prisma/orm-${database}`

export const prisma8: OrmDetection = {
  name: 'prisma8',
  title: 'Prisma 8',
  files: ['prisma.config.ts'],
  configText: PRISMA_8_CONFIG,
  packages: [DATABASE.module, ...Object.keys(OTHER_DATABASES).map(packageFor)],
  fits: isOnPrisma8,
  obstacle,
  release: {
    title: 'Prisma',
    name: DATABASE.module,
    from: '8.0.1',
    upgrade: [`${DATABASE.module}@8`, 'prisma@8'],
    belowMajor: 9,
  },
  lacksSchema: (project) => configTextOf(project) === undefined,
  driverHosts: DRIVER_HOSTS,
}

function obstacle(project: Project): string | undefined {
  const config = configTextOf(project)
  const uses = (name: string): boolean => config?.includes(name) ?? project.dependencies.has(name)
  const other = Object.keys(OTHER_DATABASES).find((database) => uses(packageFor(database)))
  if (other !== undefined && !uses(DATABASE.module))
    return `The project uses Prisma 8 with ${OTHER_DATABASES[other]}, and Keywright supports Prisma 8 on ${DATABASE.title} only.`
  if (versionOf(project, DATABASE.module) === undefined)
    return `Prisma 8's client, ${DATABASE.module}, is not installed in ${project.root}. Install it first: @prisma/client is the client of Prisma 7.`
  return undefined
}
