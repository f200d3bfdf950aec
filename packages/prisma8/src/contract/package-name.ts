import { createRequire } from 'node:module'
import { join } from 'node:path'

const WHOLE = 'keywright/prisma8'
const PART = '@keywright/prisma8'

/** The name by which the project in `folder` imports this package. It may have installed only Keywright's parts. */
export function packageNameIn(folder: string): string {
  const { resolve } = createRequire(join(folder, 'package.json'))
  const isInstalled = (name: string): boolean => {
    try {
      return Boolean(resolve(name))
    } catch {
      return false
    }
  }
  return !isInstalled(WHOLE) && isInstalled(PART) ? PART : WHOLE
}
