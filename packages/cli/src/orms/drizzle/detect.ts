import { ORM_FLOORS } from '@keywright/sql/internal'
import type { OrmDetection } from '../tooling.js'

export const drizzle: OrmDetection = {
  name: 'drizzle',
  title: 'Drizzle',
  files: ['drizzle.config.ts', 'drizzle.config.js'],
  configText: /['"]drizzle-kit['"]|\bdialect\s*:/,
  packages: ['drizzle-orm', 'drizzle-kit'],
  release: { ...ORM_FLOORS.drizzle, belowMajor: 2 },
  exactAdapter: 'keywright/drizzle',
}
