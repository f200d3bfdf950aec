import { versionOf } from '../project/modules.js'
import { refusal } from '../terminal/refusal.js'
import type { Target, WiredOrm } from './target.js'

interface Release {
  readonly title: string
  readonly name: string
  /** The oldest supported release, and the first major that is too new. */
  readonly from: string
  readonly belowMajor: number
}

const RELEASES: Readonly<Record<WiredOrm, Release>> = {
  drizzle: { title: 'Drizzle', name: 'drizzle-orm', from: '0.45.0', belowMajor: 2 },
  prisma: { title: 'Prisma', name: '@prisma/client', from: '6.19.0', belowMajor: 8 },
  typeorm: { title: 'TypeORM', name: 'typeorm', from: '0.3.31', belowMajor: 2 },
}

/** The ORM's name and installed version. Throws unless it and Keywright can be imported from the package. */
export function installedOrm({ project, orm }: Target): { title: string; version: string } {
  const { title, name, from, belowMajor } = RELEASES[orm]
  const version = versionOf(project, name)
  if (version === undefined)
    throw refusal(`${name} is not installed in ${project.root}. Install the project's dependencies first.`)
  if (Number.parseInt(version, 10) >= belowMajor || version.localeCompare(from, 'en', { numeric: true }) < 0)
    throw refusal(
      `The project has ${title} ${version}. Keywright needs ${from} or later, and before ${belowMajor}.`,
    )
  if (versionOf(project, 'keywright') === undefined)
    throw refusal(
      `The code that init writes imports keywright. Run "npm install keywright" in ${project.root}.`,
    )
  return { title, version }
}
