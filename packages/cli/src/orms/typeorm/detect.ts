import { ORM_FLOORS } from '@keywright/sql/internal'
import type { OrmDetection } from '../tooling.js'

export const typeorm: OrmDetection = {
  name: 'typeorm',
  title: 'TypeORM',
  files: [],
  configText: /\b(DataSource|TypeOrmModule)\b/,
  loadsBesideUrl: true,
  packages: ['typeorm'],
  release: { ...ORM_FLOORS.typeorm, belowMajor: 2 },
  exactAdapter: 'keywright/typeorm',
}
