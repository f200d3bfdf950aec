import type { OrmDetection } from '../detection.js'
import { DRIVER_HOSTS } from './dialects.js'

export const prisma: OrmDetection = {
  name: 'prisma',
  title: 'Prisma',
  files: ['prisma.config.ts', 'prisma/schema.prisma', 'schema.prisma'],
  packages: ['prisma', '@prisma/client'],
  release: { name: '@prisma/client', from: '6.19.0', belowMajor: 8 },
  driverHosts: DRIVER_HOSTS,
  // Before version 7, Prisma read both from the schema's folder.
  schemaFolder: 'prisma',
  proxyScheme: 'prisma',
}
