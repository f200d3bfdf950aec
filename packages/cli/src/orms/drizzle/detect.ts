import type { OrmDetection } from '../tooling.js'

export const drizzle: OrmDetection = {
  name: 'drizzle',
  title: 'Drizzle',
  files: ['drizzle.config.ts', 'drizzle.config.js'],
  configText: /['"]drizzle-kit['"]|\bdialect\s*:/,
  packages: ['drizzle-orm', 'drizzle-kit'],
  release: { name: 'drizzle-orm', from: '0.45.0', belowMajor: 2 },
  exactAdapter: 'keywright/drizzle',
}
