import type { OrmDetection } from '../tooling.js'

export const typeorm: OrmDetection = {
  name: 'typeorm',
  title: 'TypeORM',
  files: [],
  configText: /\b(DataSource|TypeOrmModule)\b/,
  loadsBesideUrl: true,
  packages: ['typeorm'],
  release: { name: 'typeorm', from: '0.3.31', belowMajor: 2 },
  exactAdapter: 'keywright/typeorm',
}
