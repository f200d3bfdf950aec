/** The oldest release of each ORM that its adapter supports. The adapters, `init` and the tests all read it here. */
import { KeywrightError } from '@keywright/core'

export interface OrmFloor {
  readonly title: string
  /** The package whose version counts. */
  readonly name: string
  readonly from: string
  /** What to install instead of an older one: the newest release that needs no major upgrade beyond the floor's. */
  readonly upgrade: readonly string[]
}

export const ORM_FLOORS: Readonly<Record<'drizzle' | 'typeorm' | 'prisma', OrmFloor>> = {
  drizzle: {
    title: 'Drizzle',
    name: 'drizzle-orm',
    from: '0.40.0',
    upgrade: ['drizzle-orm@0.45', 'drizzle-kit@0.31'],
  },
  typeorm: { title: 'TypeORM', name: 'typeorm', from: '0.3.20', upgrade: ['typeorm@0.3'] },
  prisma: {
    title: 'Prisma',
    name: '@prisma/client',
    from: '6.16.0',
    upgrade: ['@prisma/client@6', 'prisma@6'],
  },
}

/** A prerelease counts as its release. */
export function isBelowFloor({ from }: OrmFloor, version: string): boolean {
  return version.localeCompare(from, 'en', { numeric: true }) < 0
}

/** Says that an ORM is too old, and ends with the one command that upgrades it. `install` may be `pnpm add`. */
export function belowFloorMessage(floor: OrmFloor, version?: string, install = 'npm install'): string {
  const { title, from, upgrade } = floor
  const found = version === undefined ? 'an older one' : version
  return `Keywright needs ${title} ${from} or later, and the project has ${found}. Run "${install} ${upgrade.join(' ')}".`
}

/** Throws `UNSUPPORTED`, with the upgrade command, for a release below the floor. */
export function assertFloor(floor: OrmFloor, version: string): void {
  if (isBelowFloor(floor, version)) throw new KeywrightError('UNSUPPORTED', belowFloorMessage(floor, version))
}
