import type { OrmDetection } from '../detection.js'

export const typeorm: OrmDetection = {
  name: 'typeorm',
  title: 'TypeORM',
  files: [],
  packages: ['typeorm'],
  release: { name: 'typeorm', from: '0.3.31', belowMajor: 2 },
}
