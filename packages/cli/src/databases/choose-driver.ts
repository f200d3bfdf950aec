import { KeywrightError } from '@keywright/core'
import { driverHosts } from '../orms/index.js'
import { resolveModule } from '../project/modules.js'
import { packageManager } from '../project/package-manager.js'
import type { Project } from '../project/project.js'
import { type DriverPackage, type DriverSession, UnbuiltDriver } from './driver.js'

/** A driver that the project lists comes before one that is merely installed. */
export function chooseDriver<Target>(
  project: Project,
  drivers: readonly DriverPackage<Target>[],
): (target: Target) => Promise<DriverSession> {
  const packageOf = (driver: DriverPackage<Target>): string => driver.module.replace(/\/promise$/, '')
  const hostsOf = ({ module, through = [] }: DriverPackage<Target>): string[] => [
    ...through,
    ...driverHosts(module),
  ]
  const listed = drivers.filter((driver) =>
    [packageOf(driver), ...hostsOf(driver)].some((name) => project.dependencies.has(name)),
  )
  const installed = [...new Set([...listed, ...drivers])].flatMap((driver) => {
    const path = resolveModule(project, driver.module, hostsOf(driver))
    return path === undefined ? [] : { driver, path }
  })
  const [preferred] = installed
  if (preferred) {
    return async (target) => {
      for (const { driver, path } of installed) {
        try {
          return await driver.open(path, target)
        } catch (error) {
          if (!lacksAddon(error)) throw error
        }
      }
      throw unbuilt(project, packageOf(preferred.driver))
    }
  }
  throw new KeywrightError(
    'NOT_CONNECTED',
    `The project has no driver for this database. Install ${drivers.map(packageOf).join(' or ')}.`,
  )
}

function unbuilt(project: Project, name: string): UnbuiltDriver {
  // pnpm runs no dependency's scripts until they are approved.
  const command = packageManager(project) === 'pnpm' ? 'pnpm approve-builds' : `npm rebuild ${name}`
  return new UnbuiltDriver(
    `${name} was installed without its scripts, and lacks its native code. Run "${command}"`,
  )
}

/** An install without scripts leaves a native driver unbuilt, and another may serve. */
function lacksAddon(error: unknown): boolean {
  return String(error).includes('Could not locate the bindings file')
}
